// Turns a world's mesh ground into triangles for one radius.
//
// Each sheet loses a band along its walls, and its static objects. What is left of the sheets is
// triangulated and joined. The result is kept in the cache.
#pragma once

#include "baking/workers.h"
#include "regions/triangulate.h"
#include "world/world.h"

// Appends the triangles, and gives every triangle so far its relief.
bool mesh_floor_add(const struct world *world, int32_t radius_mm, const struct workers *workers,
                    struct floor_triangles *triangles, struct error *error);
