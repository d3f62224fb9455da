// Finds the cells at a point and the walls in an area, through a grid of tiles.
#pragma once

#include "nav/navmesh/navmesh.h"

void navmesh_build_tiles(struct navmesh *navmesh);

// Appends, once each, at least the cells that meet the rectangle.
void navmesh_cells_near(struct terrain *terrain, struct bounds bounds, index_array *cells);

// These implement the functions of `struct terrain`.
void navmesh_locate(struct terrain *terrain, struct point2 point, place_array *places);
void navmesh_prefetch(struct terrain *terrain, struct point2 point);
void navmesh_walls_near(struct terrain *terrain, struct bounds bounds, wall_array *walls);
