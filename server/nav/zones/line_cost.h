// Computes the cost of a straight line, which is its length in each cell times that cell's cost.
#pragma once

#include "nav/zones/lattice.h"

enum {
    // Costs are in millimetres of plain ground, with this many bits after the point.
    LINE_COST_BITS = 10
};

// A line along a seam is in the cell to its east or south, unless that is blocked. Blocked ground
// and ground off the grid cost 1, which matters only while stepping out of a wall.
int64_t line_cost(const struct lattice *lattice, struct point2 from, struct point2 to);

// What the line would cost if all its cells had this cost.
int64_t line_cost_at(struct point2 from, struct point2 to, int32_t price);
