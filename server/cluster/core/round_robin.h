// Taking turns: each item of a list comes up once in ROUND_ROBIN_PERIOD_MS, and an urgent one at
// once.
#pragma once

#include "shared/geometry/polygon.h"

enum {
    ROUND_ROBIN_PERIOD_MS = 250,
};

// All zeros is a fresh one.
struct round_robin {
    size_t next;
    int64_t advanced_ms;
    // A queue.
    index_array urgent;
    size_t first_urgent;
};

void round_robin_finish(struct round_robin *round_robin);

static inline size_t round_robin_urgent_count(const struct round_robin *round_robin)
{
    return round_robin->urgent.count - round_robin->first_urgent;
}

// There must be one.
uint32_t round_robin_take_urgent(struct round_robin *round_robin);

// How many of `count` items have their turn now.
size_t round_robin_due_count(struct round_robin *round_robin, size_t count, int64_t now_ms);
// The index of the next. They come from the last down, so the last may take a removed one's place.
size_t round_robin_next(struct round_robin *round_robin, size_t count);
