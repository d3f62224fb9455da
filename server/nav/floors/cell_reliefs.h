// Gives each triangle of mesh ground the quickest relief that serves it.
//
// Most of a building is level, and needs no search for a height. Most other triangles lie on a few
// facets, and list those. Only a large triangle on rough ground searches its whole sheet.
#pragma once

#include "nav/floors/sheet_joins.h"

// Fills in the `reliefs` of the triangles, and the `facets` of their floor.
void cell_reliefs_find(const struct mesh_ground *ground, struct sheet_triangles *triangles);

// The relief points into `triangles->floor.facets`.
struct relief cell_relief(const struct mesh_ground *ground, const struct sheet_triangles *triangles,
                          size_t triangle);
