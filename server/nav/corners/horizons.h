// Where a shortest path can still end once it has come up to a corner.
//
// It has to bend round the corner, and then it either ends in the corner's shadow or goes on by a
// taut edge. Most corners are steps and nooks in a wall, where both soon come to an end. A long
// trip can leave all those out.
#pragma once

#include "nav/corners/graph.h"

// The horizon of a way that can go on round an island, or that comes to a link.
#define HORIZON_OPEN ((struct bounds){{INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX}})

// A corner has a slot for each side and each number of edges that are taut on that side.
struct horizons {
    const struct graph *graph;
    // By slot, and never too small.
    struct bounds *bounds;
};

// Someone comes up to a node with this heading, and the solid on this side.
struct approach {
    uint32_t node;
    struct point2 heading;
    enum side solid;
};

void horizons_init(struct horizons *horizons, const struct graph *graph);
void horizons_finish(struct horizons *horizons);

// Notes some ground that is in the shadow for this approach, and so for any that leaves more ways
// on.
void horizons_add_shadow(struct horizons *horizons, struct approach approach, struct bounds shadow);

// Follows the edges, once all the shadows are in.
void horizons_close(struct horizons *horizons);

struct bounds horizons_find(const struct horizons *horizons, struct approach approach);

static inline bool horizon_is_open(struct bounds horizon)
{
    return horizon.max.x == INT32_MAX;
}
