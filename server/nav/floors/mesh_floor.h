// Turns mesh ground into triangles for one radius.
//
// Floors overlap in plan, so each patch is cut and triangulated by itself. Then the seams are sewn:
// both sides of one get every point that either has on it, and share those vertices.
#pragma once

#include "nav/floors/floors.h"
#include "nav/floors/overlay.h"

// Appends the triangles, and gives every triangle so far its relief.
bool mesh_floor_add(struct overlay *overlay, const struct world *world,
                    const struct world_mesh *mesh, int32_t radius_mm,
                    struct floor_triangles *triangles, struct error *error);
