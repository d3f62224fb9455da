// Turns a world's ground into triangles on which a character's centre may stand.
//
// Pieces at one height are united, shrunk by the character's radius, and cleared of the static
// objects that reach that floor. What is left is triangulated, so that no triangle lies across a
// change of cost. For meshes, see mesh_floor.h.
#pragma once

#include "baking/workers.h"
#include "regions/triangulate.h"
#include "world/world.h"

// A world with no room for the radius gives no triangles, which is no error.
bool floors_triangulate(const struct world *world, int32_t radius_mm, const struct workers *workers,
                        struct floor_triangles *triangles, struct error *error);
