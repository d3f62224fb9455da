// The cluster's time, which is the NATS server's, and how far this machine's clock is from it.
//
// NATS stamps each write. The stamp was made between the sending and the echo, which bounds the
// difference between its clock and ours from both sides. Each write narrows the estimate to those
// bounds, so a slow one says little but is never wrong.
#pragma once

#include <stdint.h>

enum {
    CLOCK_TOLERANCE_MS = 50,
};

struct shared_clock {
    // NATS's milliseconds since 1970, less nats_clock_ms.
    int64_t skew_ms;
};

// Takes this machine's clock for right, until a sample says otherwise.
void shared_clock_init(struct shared_clock *clock);
// `sent_ms` and `received_ms` are by nats_clock_ms.
void shared_clock_sample(struct shared_clock *clock, int64_t sent_ms, int64_t stored_ms,
                         int64_t received_ms);
// How far this machine's clock is ahead.
int64_t shared_clock_offset_ms(const struct shared_clock *clock);
