// A rate limit, as a leaky bucket: what is spent drains away with time.
#pragma once

#include "shared/base/fixed.h"

#include <stdbool.h>

struct rate {
    int64_t per_s;
    int64_t burst;
};

// All zeros has spent nothing.
struct allowance {
    // In thousandths, so that each millisecond drains a whole number.
    int64_t spent;
    int64_t drained_ms;
};

static inline void allowance_spend(struct allowance *allowance, int64_t amount)
{
    allowance->spent += amount * 1000;
}

// Is there room for `amount` more?
static inline bool allowance_has(struct allowance *allowance, struct rate rate, int64_t amount,
                                 int64_t now_ms)
{
    if (now_ms > allowance->drained_ms) {
        // An hour empties any of them, and a longer time could overflow.
        int64_t elapsed_ms = min_i64(now_ms - allowance->drained_ms, 3600 * 1000);
        allowance->spent = max_i64(allowance->spent - elapsed_ms * rate.per_s, 0);
        allowance->drained_ms = now_ms;
    }
    return allowance->spent + amount * 1000 <= rate.burst * 1000;
}

// Spends `amount` if there is room for it.
static inline bool allowance_take(struct allowance *allowance, struct rate rate, int64_t amount,
                                  int64_t now_ms)
{
    bool has_room = allowance_has(allowance, rate, amount, now_ms);
    allowance_spend(allowance, has_room ? amount : 0);
    return has_room;
}
