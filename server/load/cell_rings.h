// Traces the walkable cells of a map into polygons. This serves a map that a world grid cannot
// represent, because it is rotated or hexagonal, or its cells are not a whole number of
// millimetres.
#pragma once

#include "world/world.h"

// A grid's origin, its step along a row and its step down a column, each as x and z in millimetres.
struct cell_frame {
    double origin[2];
    double across[2];
    double down[2];
    int32_t y;
    // Every other corner moves by this much, which turns a wall of bricks into hexagons. Those are
    // the corners whose column and row add up to an even number, or else to an odd one.
    double zigzag[2];
    bool moves_odd;
};

struct point2 cell_frame_corner(const struct cell_frame *frame, struct point2 corner);

// Adds a piece of ground for each connected area. Only the size and cells of `grid` are read, and
// its corners must lie within the world's limits. Fails if the polygons have too many corners.
bool cell_rings_add(const struct world_grid *grid, const struct cell_frame *frame,
                    struct world *world, struct error *error);
