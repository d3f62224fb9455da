#include "client/src/prediction/drawing_clock.h"

#include "shared/base/fixed.h"
#include "shared/base/time_units.h"

enum {
    // A ping that is this much slower than the median was lost and sent again. No lead covers that.
    JITTER_LIMIT_US = 80 * US_PER_MS,
    SLACK_US = 10 * US_PER_MS,
    // A command is stamped with the frame that was last drawn, and may go out two frames later.
    FRAMES_OF_LEAD = 2,
    FRAME_LIMIT_US = 40 * US_PER_MS,
    // A slow frame is forgotten by one part in this many of the time since.
    FRAME_DECAY_DIVISOR = 64,
    // The clock runs fast or slow by one part in this many, and steps if it is out by more than
    // these.
    SLEW_DIVISOR = 25,
    BEHIND_LIMIT_US = 100 * US_PER_MS,
    AHEAD_LIMIT_US = 500 * US_PER_MS,
};

void drawing_clock_add_pong(struct drawing_clock *clock, int64_t sent_local_us, int64_t server_ms)
{
    clock->arrivals_us[clock->arrival_count++ % DRAWING_CLOCK_SAMPLE_COUNT] =
        server_ms * US_PER_MS - sent_local_us;
}

// How far the drawn time should be ahead of the local time.
static int64_t wanted_offset_us(const struct drawing_clock *clock)
{
    size_t count = (size_t)min_i64((int64_t)clock->arrival_count, DRAWING_CLOCK_SAMPLE_COUNT);
    int64_t sorted_us[DRAWING_CLOCK_SAMPLE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t hole = i;
        for (; hole > 0 && sorted_us[hole - 1] > clock->arrivals_us[i]; hole--) {
            sorted_us[hole] = sorted_us[hole - 1];
        }
        sorted_us[hole] = clock->arrivals_us[i];
    }
    int64_t median_us = sorted_us[(count - 1) / 2];
    while (count > 1 && sorted_us[count - 1] > median_us + JITTER_LIMIT_US) {
        count--;
    }
    int64_t jitter_us = sorted_us[count - 1] - median_us;
    return median_us + 2 * jitter_us + FRAMES_OF_LEAD * clock->frame_us + SLACK_US;
}

void drawing_clock_advance(struct drawing_clock *clock, int64_t local_us)
{
    int64_t elapsed_us = clock->is_running ? max_i64(local_us - clock->local_us, 0) : 0;
    if (clock->arrival_count == 0 || (clock->is_running && elapsed_us == 0)) {
        return;
    }
    clock->frame_us = clamp_i64(clock->frame_us - elapsed_us / FRAME_DECAY_DIVISOR,
                                min_i64(elapsed_us, FRAME_LIMIT_US), FRAME_LIMIT_US);
    clock->local_us = local_us;
    clock->server_us += elapsed_us;
    int64_t behind_us = max_i64(local_us + wanted_offset_us(clock), 0) - clock->server_us;
    if (!clock->is_running || behind_us > BEHIND_LIMIT_US || -behind_us > AHEAD_LIMIT_US) {
        clock->stepped_us += behind_us;
        clock->server_us += behind_us;
    } else {
        clock->server_us +=
            clamp_i64(behind_us, -elapsed_us / SLEW_DIVISOR, elapsed_us / SLEW_DIVISOR);
    }
    clock->is_running = true;
}
