// Distances from nodes round the rim of a graph, which guide the search where there are no labels.
//
// By the triangle inequality, two nodes are at least as far apart as their distances from any
// landmark differ. That holds for a distance that is capped too, so 15 bits are enough.
#pragma once

#include "nav/corners/graph.h"

enum {
    // A block holds the landmarks of one stretch of the rim, which a compiler can make one vector.
    LANDMARKS_PER_BLOCK = 8,
    LANDMARK_BLOCK_LIMIT = 8,
    // One search is guided by this many of the blocks.
    GUIDE_BLOCKS = 4,
    // This distance stands for any greater one, and for a node that cannot be reached.
    LANDMARK_FAR = INT16_MAX,
};

struct landmark_row {
    int16_t distances[LANDMARKS_PER_BLOCK];
};

// A zeroed struct has no landmarks.
struct landmarks {
    size_t block_count;
    size_t node_count;
    // Distances are rounded down to multiples of this cost.
    int64_t unit;
    // The blocks follow one another, and each has a row for every node.
    ARRAY(struct landmark_row) rows;
};

void landmarks_build(struct landmarks *landmarks, const struct graph *graph,
                     const struct workers *workers);
void landmarks_finish(struct landmarks *landmarks);

// What the landmarks know of an end of a route, which is reached through one of several nodes. A
// node's distance plus its cost to the end is at least `nearest`, and its distance less that cost
// is at most `farthest`.
struct landmark_end {
    struct landmark_row nearest[LANDMARK_BLOCK_LIMIT];
    struct landmark_row farthest[LANDMARK_BLOCK_LIMIT];
};

void landmark_end_init(struct landmark_end *end);
// The end lies at `cost` from the node.
void landmark_end_add(struct landmark_end *end, const struct landmarks *landmarks, uint32_t node,
                      int64_t cost);

// Returns a lower bound on the cost from a node to the end.
int64_t landmarks_bound(const struct landmarks *landmarks, uint32_t node,
                        const struct landmark_end *end);

// The blocks that best tell the two ends of a route apart, and each end's distances in them.
struct landmark_guide {
    int64_t unit;
    const struct landmark_row *blocks[GUIDE_BLOCKS];
    struct landmark_row ends[2][GUIDE_BLOCKS];
};

// Chooses the blocks by a node near each end. There must be some landmarks.
void landmark_guide_init(struct landmark_guide *guide, const struct landmarks *landmarks,
                         uint32_t a, uint32_t b);
// End 0 or 1 lies at `cost` from the node.
void landmark_guide_add(struct landmark_guide *guide, int end, uint32_t node, int64_t cost);

// Raises each of `most` to the difference between two rows.
static inline void landmark_row_widen(struct landmark_row *most, struct landmark_row a,
                                      struct landmark_row b)
{
    for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
        int16_t ahead = (int16_t)(a.distances[i] - b.distances[i]);
        int16_t behind = (int16_t)(b.distances[i] - a.distances[i]);
        int16_t apart = (int16_t)(ahead > behind ? ahead : behind);
        most->distances[i] = (int16_t)(apart > most->distances[i] ? apart : most->distances[i]);
    }
}

static inline int16_t landmark_row_most(struct landmark_row row)
{
    int16_t most = 0;
    for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
        most = (int16_t)(row.distances[i] > most ? row.distances[i] : most);
    }
    return most;
}

// Estimates the cost from a node to an end. This is closer than the bound, but may be too high.
// Apart from less than a unit of rounding, it changes along an edge by no more than the edge costs.
static inline int64_t landmark_guide_estimate(const struct landmark_guide *guide, int end,
                                              uint32_t node)
{
    struct landmark_row most = {0};
    for (size_t i = 0; i < GUIDE_BLOCKS; i++) {
        landmark_row_widen(&most, guide->blocks[i][node], guide->ends[end][i]);
    }
    return landmark_row_most(most) * guide->unit;
}
