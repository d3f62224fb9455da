// A rate limit, as a leaky bucket: what is spent drains away with time.
#pragma once

#include "shared/base/fixed.h"

#include <stdbool.h>

struct rate {
    int64_t per_s;
    int64_t burst;
};

// A bucket of all zeros is empty.
struct leaky_bucket {
    // The amount spent, in thousandths, so that each millisecond drains a whole number.
    int64_t spent;
    int64_t drained_ms;
};

static inline void leaky_bucket_spend(struct leaky_bucket *leaky_bucket, int64_t amount)
{
    leaky_bucket->spent += amount * 1000;
}

// Drains the bucket up to `now_ms`, and returns true if it has room for `amount` more.
static inline bool leaky_bucket_has(struct leaky_bucket *leaky_bucket, struct rate rate,
                                    int64_t amount, int64_t now_ms)
{
    if (now_ms > leaky_bucket->drained_ms) {
        // An hour empties any bucket, and a longer time could overflow.
        int64_t elapsed_ms = min_i64(now_ms - leaky_bucket->drained_ms, 3600 * 1000);
        leaky_bucket->spent = max_i64(leaky_bucket->spent - elapsed_ms * rate.per_s, 0);
        leaky_bucket->drained_ms = now_ms;
    }
    return leaky_bucket->spent + amount * 1000 <= rate.burst * 1000;
}

// Spends `amount` if there is room for it.
static inline bool leaky_bucket_take(struct leaky_bucket *leaky_bucket, struct rate rate,
                                     int64_t amount, int64_t now_ms)
{
    bool has_room = leaky_bucket_has(leaky_bucket, rate, amount, now_ms);
    leaky_bucket_spend(leaky_bucket, has_room ? amount : 0);
    return has_room;
}
