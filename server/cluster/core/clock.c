#include "cluster/core/clock.h"

#include "cluster/nats/client.h"
#include "shared/base/fixed.h"

// The thread may be preempted between reading the two clocks, so it repeats until it was not.
static int64_t own_skew_ms(void)
{
    int64_t before_ms = 0;
    int64_t wall_ms = 0;
    do {
        before_ms = nats_clock_ms();
        wall_ms = nats_Now();
    } while (nats_clock_ms() - before_ms > 1);
    return wall_ms - before_ms;
}

void shared_clock_init(struct shared_clock *clock)
{
    clock->skew_ms = own_skew_ms();
}

void shared_clock_sample(struct shared_clock *clock, int64_t sent_ms, int64_t stored_ms,
                         int64_t received_ms)
{
    // The bounds allow 1 ms, because each of the times has been rounded down.
    int64_t least_ms = stored_ms - received_ms - 1;
    int64_t most_ms = stored_ms - sent_ms + 1;
    clock->skew_ms = min_i64(max_i64(clock->skew_ms, least_ms), most_ms);
}

int64_t shared_clock_offset_ms(const struct shared_clock *clock)
{
    return own_skew_ms() - clock->skew_ms;
}
