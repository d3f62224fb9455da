// The complete search on a grid: a guided wave over the nodes, with the objects stamped in.
//
// Each step is tested against the objects' outlines when the wave first wants it. So nothing is
// drawn or undone when an object moves, and the thinnest fence still blocks.
#pragma once

#include "nav/obstacles/view.h"
#include "nav/zones/grid_route.h"

struct stamped_search {
    struct grid_route *route;
    struct world_view *view;
    int32_t y;
    // The reached node that is nearest to the route's end.
    struct cell nearest;
};

// Starts the route's wave between its ends, which are free places. Returns false if no node can be
// stepped to from the start.
bool stamped_search_begin(struct stamped_search *search, struct grid_route *route,
                          struct world_view *view, int32_t y, bool diagonals);

// Once the wave is over, puts the way in the route's points. If it did not get there, the way ends
// at the nearest node and this returns false.
bool stamped_search_read(struct stamped_search *search, bool smoothed);

// Says whether a straight line is clear of objects. `user_data` is the search, of which this reads
// `view` and `y`.
bool stamped_line_is_clear(void *user_data, struct point2 from, struct point2 to);
