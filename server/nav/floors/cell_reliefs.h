// Gives each triangle of mesh ground the quickest relief that serves it.
//
// Most of a building is level, and needs no search for a height. Most other triangles lie on a few
// facets, and list those. Only a large triangle on rough ground searches its whole sheet.
#pragma once

#include "nav/floors/sheet_joins.h"

// Fills in the `reliefs` and the `facets` of the triangles' floor.
void cell_reliefs_find(const struct mesh_ground *ground, struct sheet_triangles *triangles);
