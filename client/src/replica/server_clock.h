// A client's estimate of the server's clock.
//
// Each pong is a sample that can be wrong by half its round trip, so the quickest of the recent
// ones is believed. The estimate slews (runs a little fast or slow) until it agrees with that
// sample. It may step forwards, but only server_clock_set takes it back.
#pragma once

#include "proto/message.h"

enum {
    CLOCK_SAMPLE_COUNT = 8
};

struct clock_sample {
    int64_t local_us;
    int64_t server_us;
    int64_t round_trip_us;
};

// All zeros is a clock that stands at 0 until it is set.
struct server_clock {
    // The estimate, and the local time that it is for.
    int64_t server_us;
    int64_t local_us;
    int32_t rate;
    // The smoothed round trip, or 0 until the first pong.
    int64_t round_trip_us;

    // The time in `welcome` is late by the one-way delay, so the first pong allows a step of any
    // size. The step waits for the next advance, because a delayed pong comes with quicker ones
    // behind it.
    bool catching_up;
    bool started;
    // Stamps count from here, since local time may be negative.
    int64_t origin_us;
    int64_t next_ping_us;
    uint64_t pings;
    // A ring buffer of samples, and how many were taken since the clock was last set.
    struct clock_sample samples[CLOCK_SAMPLE_COUNT];
    uint64_t sample_count;
};

// Brings the estimate up to a local time. One that lies in the past changes nothing.
void server_clock_advance(struct server_clock *clock, int64_t local_us);

// The rest act at the time of the last advance.
void server_clock_set(struct server_clock *clock, int64_t time_ms, int32_t rate);
bool server_clock_take_ping(struct server_clock *clock, int64_t *stamp);
// Returns false, and ignores it, if the pong's stamp is from the future.
bool server_clock_add_pong(struct server_clock *clock, struct message_ping pong);

// Returns how much of the server's time passes in a span of local time.
int64_t server_clock_span_us(const struct server_clock *clock, int64_t local_span_us);
