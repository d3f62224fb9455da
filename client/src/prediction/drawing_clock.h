// The server's time at which a client draws its own character. It runs far enough ahead that a
// command which is stamped with it reaches the server in time.
#pragma once

#include "shared/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    DRAWING_CLOCK_SAMPLE_COUNT = 8
};

// All zeros is a clock that has not started.
struct drawing_clock {
    // A ring buffer. For each ping, the server's time at its arrival less the local time at which
    // it was sent.
    int64_t arrivals_us[DRAWING_CLOCK_SAMPLE_COUNT];
    uint64_t arrival_count;
    // The longest recent time between two advances.
    int64_t frame_us;
    bool is_running;
    // The time that is drawn, and the local time that it is for.
    int64_t server_us;
    int64_t local_us;
    // The sum of the steps that the clock has made, as opposed to running.
    int64_t stepped_us;
};

void drawing_clock_add_pong(struct drawing_clock *clock, int64_t sent_local_us, int64_t server_ms);

// Brings the clock up to a local time. It runs only once it has had a pong.
void drawing_clock_advance(struct drawing_clock *clock, int64_t local_us);
