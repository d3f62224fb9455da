#include "sim/traffic/smooth.h"

enum {
    // A run has at most this many waypoints.
    RUN_LIMIT = 16,
    // A character that would walk slower than this share of its speed waits instead.
    SLOWEST_PERCENT = 15,
    // One that closes up in a queue walks at this share.
    CLOSING_PERCENT = 40,
    // A wait is worth its message only if it is this long.
    SHORTEST_WAIT_US = 200 * 1000,
    // A run that is less late than this has one speed already.
    EVEN_US = 2000,
    // A speed is rounded, which would take a longer slow leg too far off its times.
    LONGEST_SLOW_US = 8 * 1000 * 1000,
};

struct smoothing {
    struct traveller *traveller;
    bool may_slow;
    // A run that ends at this time may end sooner.
    int64_t hurried_end_us;
    // The straight way over the run in hand at full speed, and the same with the run's times.
    trajectory direct;
    trajectory timed;
};

// Times the straight way to leave at one time and arrive at another. It waits for the rest of the
// run, which ends at `end_us`. Returns true if that meets nobody.
static bool try_times(struct smoothing *smoothing, int64_t leave_us, int64_t arrive_us,
                      int64_t end_us)
{
    const trajectory *direct = &smoothing->direct;
    trajectory *timed = &smoothing->timed;
    int64_t start_us = direct->items[0].time_us;
    int64_t full_us = max_i64(trajectory_end_us(direct) - start_us, 1);
    timed->count = 0;
    ARRAY_PUSH(*timed, direct->items[0]);
    for (size_t i = leave_us > start_us ? 0 : 1; i < direct->count; i++) {
        struct timed_point point = direct->items[i];
        point.time_us =
            leave_us +
            fixed_divide((int128)(point.time_us - start_us) * (arrive_us - leave_us), full_us);
        ARRAY_PUSH(*timed, point);
    }
    if (trajectory_end_us(timed) < end_us) {
        ARRAY_PUSH(*timed, (struct timed_point){ARRAY_LAST(*direct).at, NAV_NO_LINK, end_us});
    }
    return !traveller_meet(smoothing->traveller, timed, start_us, end_us, GAP_KEPT).with &&
           traveller_patrol_on_us(smoothing->traveller, timed, start_us, end_us) == FOREVER_US;
}

// May a way that takes `full_us` at full speed be spread evenly over a longer time?
static bool can_slow(const struct smoothing *smoothing, int64_t full_us, int64_t duration_us)
{
    return duration_us - full_us < SHORTEST_WAIT_US ||
           (smoothing->may_slow && duration_us <= LONGEST_SLOW_US &&
            full_us >= duration_us / 100 * SLOWEST_PERCENT);
}

// Sets `timed` to something simpler that does what a run of points does, if there is any.
static bool replace_run(struct smoothing *smoothing, const struct timed_point *run, size_t count)
{
    trajectory *direct = &smoothing->direct;
    direct->count = 0;
    ARRAY_PUSH(*direct, run[0]);
    if (!point3_equal(run[0].at, run[count - 1].at) &&
        !traveller_cut_across(smoothing->traveller, direct, run, count)) {
        return false;
    }
    int64_t start_us = run[0].time_us;
    int64_t end_us = run[count - 1].time_us;
    int64_t full_us = trajectory_end_us(direct) - start_us;
    int64_t spare_us = end_us - start_us - full_us;
    if (full_us == 0 || spare_us < 0) {
        return full_us == 0 && try_times(smoothing, start_us, start_us, end_us);
    }
    if (can_slow(smoothing, full_us, end_us - start_us) &&
        try_times(smoothing, start_us, end_us, end_us)) {
        return true;
    }
    if (spare_us < SHORTEST_WAIT_US || count < 4) {
        return false;
    }
    int64_t closed_up_us = start_us + full_us * 100 / CLOSING_PERCENT;
    return (smoothing->may_slow && closed_up_us + SHORTEST_WAIT_US <= end_us &&
            closed_up_us - start_us <= LONGEST_SLOW_US &&
            try_times(smoothing, start_us, closed_up_us, end_us)) ||
           (!smoothing->may_slow && try_times(smoothing, end_us - full_us, end_us, end_us)) ||
           try_times(smoothing, start_us, start_us + full_us, end_us) ||
           (smoothing->may_slow && start_us > smoothing->traveller->sim->now_ms * US_PER_MS &&
            try_times(smoothing, end_us - full_us, end_us, end_us));
}

// Sets `timed` to the same points as a run, at one speed. The last run of all may hurry, and then
// ends sooner.
static bool even_out_run(struct smoothing *smoothing, const struct timed_point *run, size_t count)
{
    trajectory *direct = &smoothing->direct;
    direct->count = 0;
    ARRAY_PUSH(*direct, run[0]);
    for (size_t i = 1; i < count; i++) {
        if (!pace_is_usual(&smoothing->traveller->pace, run[i].link)) {
            return false;
        }
        trajectory_add(direct, run[i].at, run[i].link, smoothing->traveller->pace.speed_mm_s);
    }
    int64_t start_us = run[0].time_us;
    int64_t end_us = run[count - 1].time_us;
    int64_t full_us = trajectory_end_us(direct) - start_us;
    if (full_us == 0 || end_us - start_us - full_us < EVEN_US) {
        return false;
    }
    if (end_us == smoothing->hurried_end_us &&
        try_times(smoothing, start_us, start_us + full_us, end_us)) {
        smoothing->timed.count--;
        return true;
    }
    return can_slow(smoothing, full_us, end_us - start_us)
               ? try_times(smoothing, start_us, end_us, end_us)
               : !smoothing->may_slow && try_times(smoothing, end_us - full_us, end_us, end_us);
}

// Replaces the longest runs that it can among the points before `end`.
static void replace_runs(struct smoothing *smoothing, trajectory *way, size_t end,
                         bool (*replace)(struct smoothing *, const struct timed_point *, size_t))
{
    trajectory smooth = {0};
    ARRAY_PUSH(smooth, way->items[0]);
    size_t first = 0;
    while (first + 2 < end) {
        size_t count = (size_t)min_i64((int64_t)(end - first), RUN_LIMIT);
        // Long runs are tried more sparsely.
        while (count > 2 && !replace(smoothing, &way->items[first], count)) {
            count -= 1 + count / 6;
        }
        if (count > 2) {
            trajectory_join(&smooth, smoothing->timed.items, smoothing->timed.count);
        } else {
            ARRAY_PUSH(smooth, way->items[first + 1]);
        }
        first += count - 1;
    }
    trajectory_join(&smooth, &way->items[first], way->count - first);
    ARRAY_FREE(*way);
    *way = smooth;
}

void smooth_trajectory(struct traveller *traveller, trajectory *way, int64_t until_us,
                       bool may_slow)
{
    struct smoothing smoothing = {traveller, .may_slow = may_slow};
    // One who steers may be slow because it slides along a wall.
    bool may_hurry = until_us == FOREVER_US && traveller->character->intent != INTENT_STEER;
    smoothing.hurried_end_us = may_hurry ? trajectory_end_us(way) : FOREVER_US;
    replace_runs(&smoothing, way, trajectory_next(way, until_us), replace_run);
    replace_runs(&smoothing, way, trajectory_next(way, until_us), even_out_run);
    ARRAY_FREE(smoothing.direct);
    ARRAY_FREE(smoothing.timed);
}
