// Cheapest paths by brute force, for a level whose floors lie side by side in plan: Dijkstra's
// algorithm over a fine lattice, with steps in 32 directions. It works in floating point, and
// shares nothing with the planner. Its paths cost up to about 1.3% too much, and more in tight
// spots.
#pragma once

#include "shared/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// In metres.
struct site {
    double x;
    double z;
};

// A way off the ground that can be taken in one direction.
struct shortcut {
    struct site from;
    struct site to;
    double cost;
};

struct cost_oracle {
    // The lattice covers a square from the origin, and has this many points along a side.
    double side_m;
    int points;
    // Returns what a metre costs at a site, or INFINITY where the character cannot stand.
    double (*cost_at)(const void *context, struct site site);
    const void *context;
    ARRAY(struct shortcut) shortcuts;
    // The costs at twice the lattice's resolution, and the cost of getting to each of its points.
    double *samples;
    double *distances;
    // For each point, the one before it on its cheapest way. The start has itself.
    uint32_t *parents;
};

// Samples the level. The caller has set the fields up to `shortcuts`.
void cost_oracle_sample(struct cost_oracle *oracle);
void cost_oracle_finish(struct cost_oracle *oracle);

// Returns the lattice point nearest to a site. A start, a goal and the ends of a shortcut are such.
struct site cost_oracle_snap(const struct cost_oracle *oracle, struct site site);
void cost_oracle_start(struct cost_oracle *oracle, struct site start);
// Returns the cost of the cheapest way from the start, or INFINITY.
double cost_oracle_distance(const struct cost_oracle *oracle, struct site goal);
// Weighs that way every 2 mm. Where a step crosses from one cost to another, the lattice's samples
// can miss a quarter of a spacing of the higher, which is much on a short trip.
double cost_oracle_weigh(const struct cost_oracle *oracle, struct site goal);
