// The walkable cells of a grid as polygons, for a map that no grid can hold: one that is turned, or
// whose cells are no whole number of millimetres.
#pragma once

#include "world/world.h"

// Where a grid lies. A step along a row, and one down a column, in millimetres of x and z.
struct cell_frame {
    double origin[2];
    double across[2];
    double down[2];
    int32_t y;
};

// Adds a piece of ground for each connected area. Of `grid`, only the size and the cells count.
// Its corners must lie within the world's limits. Fails if it has too many edges.
bool cell_rings_add(const struct world_grid *grid, const struct cell_frame *frame,
                    struct world *world, struct error *error);
