#include "sim/core/workload.h"

#include "shared/base/fixed.h"
#include "shared/base/time_units.h"

enum {
    // A step is about a microsecond.
    PLAN_STEPS = 5000,
    INPUT_STEPS = 7000,
    // Timers share this many steps, which come back at a rate.
    TIMER_STEPS = 6000,
    TIMER_STEPS_PER_MS = 400,
    // Timers fire on time until they are this far ahead of their share.
    TIMER_BURST_MS = 8,
    PIECE_LIMIT_NS = 3000 * 1000,
    EXTENSION_LIMIT_NS = 3 * PIECE_LIMIT_NS,
};

void workload_pass_time(struct workload *workload, int64_t duration_ms)
{
    workload->timer_steps = max_i64(workload->timer_steps - duration_ms * TIMER_STEPS_PER_MS, 0);
}

void workload_begin_input(struct workload *workload)
{
    workload->piece_ns = 0;
    workload->excused_ns = 0;
    workload->is_input = true;
    workload->steps_left = INPUT_STEPS;
}

void workload_begin_timer(struct workload *workload)
{
    workload->piece_ns = 0;
    workload->excused_ns = 0;
    workload->is_input = false;
    workload->steps_left = TIMER_STEPS - workload->timer_steps;
    workload_add(workload, WORK_TIMER, 1);
}

static void spend_share(struct workload *workload, int64_t now_ms, int64_t work_ns)
{
    workload->busy_until_us =
        max_i64(workload->busy_until_us, now_ms * US_PER_MS) + 2 * work_ns / NS_PER_US;
}

void workload_end_timer(struct workload *workload, int64_t now_ms)
{
    workload->timer_steps = TIMER_STEPS - workload->steps_left;
    spend_share(workload, now_ms, workload->piece_ns);
}

void workload_share_with_timers(struct workload *workload, int64_t now_ms, int64_t work_ns)
{
    if (workload->is_input && !workload_is_busy(workload, now_ms)) {
        spend_share(workload, now_ms, work_ns);
    }
}

bool workload_is_overloaded(const struct workload *workload, int64_t now_ms)
{
    return workload_is_busy(workload, now_ms + TIMER_BURST_MS);
}

bool workload_is_busy(const struct workload *workload, int64_t now_ms)
{
    return workload_ready_ms(workload) > now_ms;
}

int64_t workload_ready_ms(const struct workload *workload)
{
    return workload->busy_until_us / US_PER_MS - TIMER_BURST_MS;
}

void workload_add(struct workload *workload, enum work work, int64_t count)
{
    workload->piece_ns += work * count;
    workload->total_ns += work == WORK_OVERRUN ? 0 : work * count;
}

int64_t workload_plan_steps(const struct workload *workload)
{
    return clamp_i64(workload->steps_left, 0, PLAN_STEPS);
}

void workload_add_steps(struct workload *workload, int64_t steps)
{
    workload->steps_left -= steps;
    workload->total_ns += steps * NS_PER_US;
}

bool workload_is_spent(const struct workload *workload)
{
    return !workload_has_share(workload, 1, 1);
}

bool workload_has_share(const struct workload *workload, int64_t numerator, int64_t denominator)
{
    return (workload->piece_ns - workload->excused_ns) * denominator < PIECE_LIMIT_NS * numerator;
}

void workload_renew_allowance(struct workload *workload)
{
    workload->excused_ns = workload->piece_ns;
}

void workload_extend_allowance(struct workload *workload)
{
    workload->excused_ns =
        max_i64(workload->excused_ns, min_i64(workload->piece_ns, EXTENSION_LIMIT_NS));
}

bool workload_has_room(const struct workload *workload, enum work work, int64_t count)
{
    return workload->piece_ns + work * count < PIECE_LIMIT_NS;
}
