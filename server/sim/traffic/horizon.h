// How much of a way a character reserves.
//
// Reserving a whole trip is slow, and holds ground for plans that will change. So a character
// reserves a few seconds at a time, but never so that its stand would block a narrow place.
#pragma once

#include "sim/traffic/traveller.h"

struct horizon {
    // The time on the way up to which to reserve.
    int64_t time_us;
    // When the way first enters a narrow place, or FOREVER_US if it does not before the horizon.
    int64_t narrow_us;
    // The horizon is near, because the character is in a throng and its commands do not last.
    bool is_hasty;
};

// No horizon is farther ahead than this, in time at the traveller's full speed.
int64_t horizon_limit_us(const struct traveller *traveller);

// Narrow places are looked for from `from_us` on, but lengths count from the way's start.
struct horizon horizon_find(struct traveller *traveller, const trajectory *way, int64_t from_us);

// Finds a time near `wanted_us` and no earlier than `least_us` at which the traveller could stop
// for good. The way must be free up to `wanted_us`. Returns FOREVER_US if there is no such time.
int64_t horizon_find_stand_us(struct traveller *traveller, const trajectory *way, int64_t wanted_us,
                              int64_t least_us, enum gap gap);

// When to extend a reservation that has just been made, and that ends at `reserved_ms`.
int64_t horizon_renewal_ms(int64_t now_ms, int64_t reserved_ms);
