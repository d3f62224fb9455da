// Estimates the NATS server's clock, which is the cluster's time.
//
// NATS puts a timestamp on each write. It does so after the node sends the write and before the
// node gets it back, which bounds the difference between the two clocks from both sides. Each
// sample clamps the estimate to those bounds, so a slow round trip says little but never misleads.
#pragma once

#include <stdint.h>

enum {
    CLOCK_TOLERANCE_MS = 50,
};

struct shared_clock {
    // The NATS server's milliseconds since 1970, minus nats_clock_ms.
    int64_t skew_ms;
};

// Assumes that this machine's clock is right, until a sample shows otherwise.
void shared_clock_init(struct shared_clock *clock);
// `stored_ms` is the NATS server's timestamp, and the other two are by nats_clock_ms.
void shared_clock_sample(struct shared_clock *clock, int64_t sent_ms, int64_t stored_ms,
                         int64_t received_ms);
// Returns how far this machine's time of day is ahead of the NATS server's.
int64_t shared_clock_offset_ms(const struct shared_clock *clock);
