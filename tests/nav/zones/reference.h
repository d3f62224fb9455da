// Textbook Dijkstra and A* on a grid's cells, with a binary heap and floating point. It shares
// nothing with the planner, and is both the tests' oracle and the benchmark's plain A*.
#pragma once

#include "zones/maps.h"

struct reference_cell {
    double cost;
    uint32_t search;
    bool closed;
};

struct reference_entry {
    double key;
    int32_t column;
    int32_t row;
};

// Set the first three fields and leave the rest zero. The grid may change between searches.
struct reference {
    const struct world_grid *grid;
    bool diagonals;
    // The cost at which A* estimates the rest of the way, or 0 for Dijkstra.
    double guide;
    double costs[COST_KIND_LIMIT + 1];
    struct reference_cell *cells;
    uint32_t search;
    ARRAY(struct reference_entry) heap;
};

// The cost of the cheapest way between two cells, where a cell of plain ground costs 1, or -1 if
// there is none. The points are a column and a row.
double reference_cost(struct reference *reference, struct point2 from, struct point2 to);

// After a search that found no way: did it reach this cell?
bool reference_reached(const struct reference *reference, struct point2 cell);

void reference_finish(struct reference *reference);
