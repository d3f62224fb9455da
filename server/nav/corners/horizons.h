// A horizon is a rectangle that holds every point where a shortest path can end once it has reached
// a corner.
//
// The path has to bend round the corner. It then either ends in the corner's shadow, which is the
// ground that the corner hid from it, or goes on by a taut edge, which is one that bends towards
// the solid. Most corners are steps and nooks in a wall, where both soon come to an end. A long
// trip can leave all those corners out.
#pragma once

#include "nav/corners/labels.h"

// The horizon of a way that can go on round an island, or that comes to a link.
#define HORIZON_OPEN ((struct bounds){{INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX}})

// A corner has a slot for each side and each number of edges that are taut on that side.
struct horizons {
    const struct graph *graph;
    // The horizon of each slot. It may be too large, but is never too small.
    struct bounds *bounds;
};

void horizons_init(struct horizons *horizons, const struct graph *graph);
void horizons_finish(struct horizons *horizons);

// Adds ground that the corner hides from this approach. It also counts for every approach that has
// more taut edges.
void horizons_add_shadow(struct horizons *horizons, struct approach approach, struct bounds shadow);

// Spreads the horizons along the graph's edges. Call this after all shadows have been added.
void horizons_close(struct horizons *horizons);

struct bounds horizons_find(const struct horizons *horizons, struct approach approach);

static inline bool horizon_is_open(struct bounds horizon)
{
    return horizon.max.x == INT32_MAX;
}
