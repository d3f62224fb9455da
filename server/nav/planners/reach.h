// Decides, for level floors joined by links, whether a goal can be reached, and if not, where the
// nearest reachable point is.
//
// It floods the deck. Whenever it sets foot on a new region of free ground, the detour tells it
// which other entrances are in that region, without any search.
#pragma once

#include "nav/query/context.h"

struct reach_node {
    bool reached;
    // The region of ground that it is in has been dealt with.
    bool is_flooded;
};

// All zeros is an empty one.
struct reach {
    struct query_context *context;
    struct point3 point;
    // One for each vertex of the deck.
    ARRAY(struct reach_node) states;
    index_array pending;
    // The first vertex reached in each region.
    index_array regions;
    // How many vertices are still to be tried against the latest region.
    size_t untried;
    // The answer: the deck's goal was reached, or else this spot is the nearest to the point.
    bool has_goal;
    struct waypoint nearest;
    int64_t nearest_squared;
    // Meets every object that stopped the flood.
    struct bounds blockers;
};

// Floods from the start of the setting's deck, which is at `start`.
void reach_run(struct reach *reach, struct query_context *context, const struct waypoint *start,
               struct point3 point);
void reach_finish(struct reach *reach);
