// Spreads periodic work on a list over time. Each item is due once in ROUND_ROBIN_PERIOD_MS, and an
// urgent item is due at once.
#pragma once

#include "shared/geometry/polygon.h"

enum {
    ROUND_ROBIN_PERIOD_MS = 250,
};

// All zeros is a valid initial state.
struct round_robin {
    size_t next;
    int64_t advanced_ms;
    // A queue of the urgent items, in whatever numbering the caller uses.
    index_array urgent;
    size_t first_urgent;
};

void round_robin_finish(struct round_robin *round_robin);

static inline size_t round_robin_urgent_count(const struct round_robin *round_robin)
{
    return round_robin->urgent.count - round_robin->first_urgent;
}

// The urgent queue must not be empty.
uint32_t round_robin_take_urgent(struct round_robin *round_robin);

// Returns how many of `count` items have become due since the last call.
size_t round_robin_due_count(struct round_robin *round_robin, size_t count, int64_t now_ms);
// Returns the index of the next item. Indices descend, so the caller may remove an item by moving
// the last one into its place.
size_t round_robin_next(struct round_robin *round_robin, size_t count);
