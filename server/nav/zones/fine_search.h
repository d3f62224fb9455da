// Looks for a cheaper path near one that was found from cell to cell, on a grid with costs.
//
// A path by the middles of cells cannot keep to the edge of a marsh, or slip between two costly
// cells that meet at a corner. So this searches a lattice twice as fine, whose points are the
// middles, the corners and the middles of the sides of the cells around the path.
#pragma once

#include "nav/zones/smooth.h"
#include "shared/base/heap.h"

enum {
    // A path that is more cells long than this is left as it is, since the search takes time in
    // proportion, and a part of a cell matters less the longer a path is.
    FINE_SEARCH_CELL_LIMIT = 128
};

struct fine_node {
    // The number of the latest search whose corridor held the node.
    uint64_t visit;
    int64_t cost;
    uint32_t parent;
    bool closed;
};

// Working space. A zeroed struct is empty.
struct fine_search {
    const struct smoother *smoother;
    // The window's first node, in half cells, and its size in nodes.
    struct cell first;
    struct cell size;
    uint64_t visit;
    ARRAY(struct fine_node) nodes;
    min_heap heap;
    point2_array found;
};

// Replaces a clear path with a smoothed one that is cheaper, if it finds any, and then returns
// true.
bool fine_search_improve(struct fine_search *search, struct smoother *smoother,
                         point2_array *points);

void fine_search_finish(struct fine_search *search);
