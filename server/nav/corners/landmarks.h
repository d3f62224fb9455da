// Distances from a few far-flung nodes, which guide the search on a graph that has no labels.
//
// By the triangle inequality, two nodes are at least as far apart as their distances from any
// landmark differ.
#pragma once

#include "nav/corners/graph.h"

enum {
    LANDMARK_COUNT = 16,
    // This distance stands for any greater one, and for a node that cannot be reached.
    LANDMARK_FAR_MM = 1 << 29,
};

struct landmark_row {
    int32_t distances_mm[LANDMARK_COUNT];
};

// The table has a row for each node, or is empty.
typedef ARRAY(struct landmark_row) landmark_table;

// What the landmarks know of a goal that is reached through one of several nodes.
struct landmark_goal {
    int32_t nearest_mm[LANDMARK_COUNT];
    int32_t farthest_mm[LANDMARK_COUNT];
};

void landmarks_build(landmark_table *table, const struct graph *graph,
                     const struct workers *workers);

void landmark_goal_init(struct landmark_goal *goal);
// The goal lies at `cost` from the row's node.
void landmark_goal_add(struct landmark_goal *goal, const struct landmark_row *row, int64_t cost);

// Returns a lower bound on the cost from the row's node to the goal.
static inline int64_t landmark_bound(const struct landmark_goal *goal,
                                     const struct landmark_row *row)
{
    int32_t bound_mm = 0;
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        int32_t ahead_mm = goal->nearest_mm[i] - row->distances_mm[i];
        int32_t behind_mm = row->distances_mm[i] - goal->farthest_mm[i];
        bound_mm = ahead_mm > bound_mm ? ahead_mm : bound_mm;
        bound_mm = behind_mm > bound_mm ? behind_mm : bound_mm;
    }
    // The distances were rounded down.
    return ((int64_t)bound_mm - 1) * COST_PER_MM;
}
