// Picks the level's triangles that can be ground, and joins them into sheets, along which a path's
// heights need no search.
#pragma once

#include "load/mesh/soup.h"
#include "world/mesh.h"

// Fills in the mesh's triangles, their tree and twins, and its walls.
void sheets_make(struct world_mesh *mesh, const struct soup *soup, int32_t slope_mdeg,
                 int32_t headroom_mm);
