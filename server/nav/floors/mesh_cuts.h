// Finds the areas that a radius and the static objects remove from each patch of mesh ground.
#pragma once

#include "nav/floors/overlay.h"
#include "world/world.h"

// `cuts` has an empty array for each of the surface's patches.
void mesh_cuts_find(struct overlay *overlay, const struct world *world,
                    const struct world_mesh *mesh, int32_t radius_mm, area_array *cuts);
