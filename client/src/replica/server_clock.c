#include "client/src/replica/server_clock.h"

enum {
    // The first few pings come quickly, to find a good sample soon.
    EARLY_PING_COUNT = 5,
    EARLY_PING_INTERVAL_US = 100 * US_PER_MS,
    PING_INTERVAL_US = 1000 * US_PER_MS,
    // A sample's uncertainty grows by one part in this many of its age, because clocks drift.
    DRIFT_DIVISOR = 200,
    // The estimate's speed changes by its error divided by this span. The error is first clamped to
    // the next two values, so the speed changes by 5% to 50%.
    SLEW_SPAN_US = 1000 * US_PER_MS,
    SMALL_ERROR_US = 50 * US_PER_MS,
    LARGE_ERROR_US = 500 * US_PER_MS,
    // An estimate that is farther behind than this steps forwards at once.
    STEP_LIMIT_US = 250 * US_PER_MS,
    // A longer one-way delay is taken for a stall. That may put the estimate behind, which a step
    // soon mends.
    ONE_WAY_LIMIT_US = 400 * US_PER_MS,
    ROUND_TRIP_SMOOTHING = 4,
};

static const int64_t TIME_LIMIT_US = MOTION_TIME_LIMIT_MS * US_PER_MS;

int64_t server_clock_span_us(const struct server_clock *clock, int64_t local_span_us)
{
    // At the highest rate, this is the longest span that cannot overflow: 53 days.
    int64_t longest_us = INT64_MAX / 2 / PROTO_RATE_LIMIT;
    return min_i64(local_span_us, longest_us) * clock->rate / PROTO_RATE_ONE;
}

// Returns how far the server's clock has advanced since it sent the packet that has just come.
static int64_t one_way_us(const struct server_clock *clock, int64_t round_trip_us)
{
    return server_clock_span_us(clock, min_i64(round_trip_us / 2, ONE_WAY_LIMIT_US));
}

static int64_t uncertainty_us(const struct server_clock *clock, const struct clock_sample *sample)
{
    return sample->round_trip_us / 2 + (clock->local_us - sample->local_us) / DRIFT_DIVISOR;
}

// Returns how far the estimate is behind the best sample.
static int64_t lag_us(const struct server_clock *clock)
{
    const struct clock_sample *best = NULL;
    for (size_t i = 0; i < CLOCK_SAMPLE_COUNT && i < clock->sample_count; i++) {
        if (!best || uncertainty_us(clock, &clock->samples[i]) < uncertainty_us(clock, best)) {
            best = &clock->samples[i];
        }
    }
    if (!best) {
        return 0;
    }
    return best->server_us + server_clock_span_us(clock, clock->local_us - best->local_us) -
           clock->server_us;
}

static void add_time(struct server_clock *clock, int64_t step_us)
{
    clock->server_us = min_i64(clock->server_us + step_us, TIME_LIMIT_US);
}

void server_clock_advance(struct server_clock *clock, int64_t local_us)
{
    if (!clock->started) {
        clock->started = true;
        clock->origin_us = local_us;
        clock->local_us = local_us;
        clock->next_ping_us = local_us;
    }
    if (local_us <= clock->local_us) {
        return;
    }
    int64_t step_us = server_clock_span_us(clock, local_us - clock->local_us);
    clock->local_us = local_us;
    int64_t off_us = lag_us(clock) - (clock->sample_count > 0 ? step_us : 0);
    int64_t error_us = clamp_i64(llabs(off_us), SMALL_ERROR_US, LARGE_ERROR_US);
    int64_t slew_us = fixed_divide((int128)step_us * error_us, SLEW_SPAN_US);
    int64_t step_limit_us = clock->catching_up ? 0 : STEP_LIMIT_US;
    clock->catching_up = false;
    if (off_us <= step_limit_us) {
        off_us = clamp_i64(off_us, -slew_us, slew_us);
    }
    add_time(clock, step_us + off_us);
}

void server_clock_set(struct server_clock *clock, int64_t time_ms, int32_t rate)
{
    clock->rate = rate;
    clock->server_us = time_ms * US_PER_MS;
    clock->sample_count = 0;
    add_time(clock, one_way_us(clock, clock->round_trip_us));
}

bool server_clock_take_ping(struct server_clock *clock, int64_t *stamp)
{
    if (clock->local_us < clock->next_ping_us) {
        return false;
    }
    clock->pings++;
    bool is_early = clock->pings < EARLY_PING_COUNT;
    clock->next_ping_us = clock->local_us + (is_early ? EARLY_PING_INTERVAL_US : PING_INTERVAL_US);
    *stamp = clock->local_us - clock->origin_us;
    return true;
}

bool server_clock_add_pong(struct server_clock *clock, struct message_ping pong)
{
    int64_t round_trip_us = clock->local_us - clock->origin_us - pong.stamp;
    if (round_trip_us < 0) {
        return false;
    }
    bool is_first = clock->round_trip_us == 0;
    clock->round_trip_us +=
        (round_trip_us - clock->round_trip_us) / (is_first ? 1 : ROUND_TRIP_SMOOTHING);
    clock->samples[clock->sample_count++ % CLOCK_SAMPLE_COUNT] = (struct clock_sample){
        .local_us = clock->local_us,
        .server_us = pong.time_ms * US_PER_MS + one_way_us(clock, round_trip_us),
        .round_trip_us = round_trip_us,
    };
    clock->catching_up = clock->catching_up || is_first;
    return true;
}
