// Joins polygons and grids to the meshes that they meet, by making faces of them.
#pragma once

#include "ground/faces.h"
#include "world/world.h"

// Sets `is_joined` on every mesh, on each flat piece that meets one, and on each flat piece that is
// united with such a piece. A ready-made navmesh meets nothing.
void flat_pieces_choose(struct world *world);

// Appends the faces of the flat pieces that are joined.
bool flat_pieces_add_faces(const struct world *world, int32_t climb_mm, face_array *faces,
                           struct error *error);
