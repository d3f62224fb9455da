// At most one timer an item, in a binary heap. Equal times fire in the order of their ranks.
#pragma once

#include "shared/base/indices.h"

#define NEVER_MS INT64_MAX

struct timer {
    int64_t due_ms;
    uint32_t item;
    uint32_t rank;
};

// Items are small, dense numbers. All zeros is an empty heap.
struct timers {
    ARRAY(struct timer) heap;
    // For each item, one more than its place in the heap, or 0.
    index_array places;
};

// Replaces the item's timer. NEVER_MS cancels it.
void timers_set(struct timers *timers, struct timer timer);
// The timer that fires first. Its time is NEVER_MS if there is none.
struct timer timers_first(const struct timers *timers);
void timers_finish(struct timers *timers);
