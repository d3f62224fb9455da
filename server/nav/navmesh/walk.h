// Walks the navmesh from cell to cell, along a line or through the whole of a triangle.
#pragma once

#include "nav/navmesh/navmesh.h"

struct cell_exit {
    uint32_t cell;
    struct fraction at;
};

typedef ARRAY(struct cell_exit) cell_exits;

// Replaces `exits` with the cells that a straight walk passes, and where its line leaves each.
struct walk_end navmesh_walk_cells(struct terrain *terrain, uint32_t cell, struct point2 from,
                                   struct point2 to, cell_exits *exits);

// These implement the functions of `struct terrain`.
struct walk_end navmesh_walk(struct terrain *terrain, uint32_t cell, struct point2 from,
                             struct point2 to, struct fraction limit);
void navmesh_corners_in(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                        corner_array *corners);
