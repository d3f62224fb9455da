// Decides, for floors joined by links, whether a goal can be reached, and if not, where the
// nearest reachable point is.
//
// It floods the link graph. Whenever it sets foot on a new region of free ground, the detour tells
// it which other entrances are in that region, without any search.
//
// On sloping ground the detour cannot prove that, so the flood passes every object on the ground. A
// goal that it misses is still out of reach, but objects may cut off the point that it gives.
#pragma once

#include "nav/query/context.h"

struct reach_node {
    bool reached;
    // True once the region of ground that holds this vertex has been flooded.
    bool is_flooded;
};

// A zeroed struct is empty.
struct reach {
    struct query_context *context;
    struct point3 point;
    // One for each vertex of the link graph.
    ARRAY(struct reach_node) states;
    index_array pending;
    // The first vertex reached in each region.
    index_array regions;
    // How many vertices are still to be tried against the latest region.
    size_t untried;
    // True if the link graph's goal was reached. Otherwise `nearest` is the reachable spot nearest
    // to the point.
    bool has_goal;
    struct waypoint nearest;
    int64_t nearest_squared;
    // Every object that stopped the flood meets this rectangle.
    struct bounds blockers;
};

// Floods from the start vertex of the query's link graph, which is at `start`.
void reach_run(struct reach *reach, struct query_context *context, const struct waypoint *start,
               struct point3 point);
void reach_finish(struct reach *reach);
