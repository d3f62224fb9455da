#include "shared/motion/motion.h"

#include <assert.h>

enum {
    // This bounds how many legs a patrol covers in a given time, and so the cost of a contact test.
    SHORTEST_PATROL_LEG_US = 1000,
};

// Offsets stop growing here (73,000 years), so that adding one to a time cannot overflow.
static const int64_t OFFSET_LIMIT_US = (int64_t)1 << 61;

int64_t motion_leg_duration_us(struct point3 from, struct point3 to, int32_t speed_mm_s)
{
    int64_t squared = distance3_squared(from, to);
    if (squared == 0) {
        return 0;
    }
    assert(speed_mm_s > 0);
    int64_t length_mm = fixed_sqrt(squared - 1) + 1;
    return (length_mm * US_PER_S + speed_mm_s - 1) / speed_mm_s;
}

static int64_t leg_duration_us(const struct motion *motion, struct point3 from, struct point3 to)
{
    int64_t duration_us = motion_leg_duration_us(from, to, motion->speed_mm_s);
    return motion->loops && duration_us > 0 ? max_i64(duration_us, SHORTEST_PATROL_LEG_US)
                                            : duration_us;
}

static void set(struct motion *motion, struct motion_spec spec, bool loops)
{
    motion->start_ms = spec.start_ms;
    motion->speed_mm_s = spec.speed_mm_s;
    motion->loops = loops;
    motion->points.count = 0;
    motion->offsets_us.count = 0;
    if (spec.count == 0) {
        return;
    }
    motion->bounds = bounds_of(xz_of(spec.points[0]), xz_of(spec.points[0]));
    for (size_t i = 0; i < spec.count; i++) {
        ARRAY_PUSH(motion->points, spec.points[i]);
        motion->bounds = bounds_include(motion->bounds, xz_of(spec.points[i]));
    }
    int64_t offset_us = 0;
    ARRAY_PUSH(motion->offsets_us, offset_us);
    size_t legs = loops ? spec.count : spec.count - 1;
    for (size_t i = 0; i < legs; i++) {
        offset_us += leg_duration_us(motion, spec.points[i], spec.points[(i + 1) % spec.count]);
        offset_us = min_i64(offset_us, OFFSET_LIMIT_US);
        ARRAY_PUSH(motion->offsets_us, offset_us);
    }
}

void motion_set_path(struct motion *motion, struct motion_spec spec)
{
    set(motion, spec, false);
}

void motion_set_patrol(struct motion *motion, struct motion_spec spec)
{
    set(motion, spec, true);
}

void motion_finish(struct motion *motion)
{
    ARRAY_FREE(motion->points);
    ARRAY_FREE(motion->offsets_us);
}

struct motion_spec motion_spec_of(const struct motion *motion)
{
    return (struct motion_spec){
        .start_ms = motion->start_ms,
        .speed_mm_s = motion->speed_mm_s,
        .points = motion->points.items,
        .count = motion->points.count,
    };
}

// Returns the first index whose offset lies after `offset_us`. The last offset must do so.
static size_t next_index(const struct motion *motion, int64_t offset_us)
{
    size_t low = 1;
    size_t high = motion->offsets_us.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (motion->offsets_us.items[middle] > offset_us) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

struct motion_leg motion_leg_at(const struct motion *motion, int64_t time_us)
{
    assert(motion->points.count > 0);
    const struct point3 *points = motion->points.items;
    size_t count = motion->points.count;
    int64_t start_us = motion->start_ms * US_PER_MS;
    int64_t whole_us = ARRAY_LAST(motion->offsets_us);
    if (time_us < start_us) {
        return (struct motion_leg){points[0], points[0], time_us, start_us, 0};
    }
    if (motion->loops && whole_us > 0) {
        start_us = time_us - (time_us - start_us) % whole_us;
    } else if (time_us - start_us >= whole_us) {
        struct point3 last = points[count - 1];
        return (struct motion_leg){last, last, start_us + whole_us, MOTION_FOREVER_US, count};
    }
    size_t next = next_index(motion, time_us - start_us);
    return (struct motion_leg){
        .from = points[next - 1],
        .to = points[next % count],
        .start_us = start_us + motion->offsets_us.items[next - 1],
        .end_us = start_us + motion->offsets_us.items[next],
        .next = next % count,
    };
}

struct point3 motion_leg_position(const struct motion_leg *leg, int64_t time_ms)
{
    if (point3_equal(leg->from, leg->to)) {
        return leg->from;
    }
    return point3_between(leg->from, leg->to, time_ms * US_PER_MS - leg->start_us,
                          leg->end_us - leg->start_us);
}

struct point3 motion_position(const struct motion *motion, int64_t time_ms)
{
    struct motion_leg leg = motion_leg_at(motion, time_ms * US_PER_MS);
    return motion_leg_position(&leg, time_ms);
}

int64_t motion_end_ms(const struct motion *motion)
{
    assert(motion->points.count > 0);
    int64_t offset_us = motion->offsets_us.items[motion->points.count - 1];
    return motion->start_ms + (offset_us + US_PER_MS - 1) / US_PER_MS;
}
