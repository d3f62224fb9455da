#include "sim/traffic/trajectory.h"

enum {
    // A path may be this far ahead of its trajectory, or behind it.
    DRIFT_MM = 6,
};

void trajectory_of_path(trajectory *way, const struct path *path)
{
    const struct motion *motion = &path->motion;
    way->count = 0;
    for (size_t i = 0; i < motion->points.count; i++) {
        ARRAY_PUSH(
            *way, (struct timed_point){motion->points.items[i], path->links.items[i],
                                       motion->start_ms * US_PER_MS + motion->offsets_us.items[i]});
    }
}

static struct timed_point point_of_leg(const struct queued_leg *queued, int64_t time_us)
{
    const struct motion_leg *leg = &queued->leg;
    struct timed_point point = {leg->to, queued->link, time_us};
    if (time_us != leg->end_us && !point3_equal(leg->from, leg->to)) {
        point.at = point3_between(leg->from, leg->to, time_us - leg->start_us,
                                  leg->end_us - leg->start_us);
    }
    return point;
}

void trajectory_of_queue(trajectory *way, const path_queue *paths, int64_t from_ms,
                         int64_t until_ms)
{
    int64_t time_us = from_ms * US_PER_MS;
    way->count = 0;
    ARRAY_PUSH(*way,
               (struct timed_point){path_queue_position(paths, from_ms), NAV_NO_LINK, time_us});
    while (time_us < until_ms * US_PER_MS) {
        struct queued_leg queued = path_queue_leg_at(paths, time_us);
        // A path need not start just where the last has got to.
        if (time_us == queued.leg.start_us && !point3_equal(queued.leg.from, ARRAY_LAST(*way).at)) {
            ARRAY_PUSH(*way, (struct timed_point){queued.leg.from, NAV_NO_LINK, time_us});
        }
        time_us = min_i64(queued.until_us, until_ms * US_PER_MS);
        ARRAY_PUSH(*way, point_of_leg(&queued, time_us));
    }
}

void trajectory_add(trajectory *way, struct point3 to, uint32_t link, int32_t speed_mm_s)
{
    struct timed_point last = ARRAY_LAST(*way);
    if (!point3_equal(last.at, to)) {
        int64_t time_us = last.time_us + motion_leg_duration_us(last.at, to, speed_mm_s);
        ARRAY_PUSH(*way, (struct timed_point){to, link, time_us});
    }
}

void trajectory_join(trajectory *way, const struct timed_point *points, size_t count)
{
    int64_t shift_us = trajectory_end_us(way) - points[0].time_us;
    for (size_t i = 1; i < count; i++) {
        ARRAY_PUSH(
            *way, (struct timed_point){points[i].at, points[i].link, points[i].time_us + shift_us});
    }
}

size_t trajectory_next(const trajectory *way, int64_t time_us)
{
    size_t next = 0;
    ARRAY_BISECT(*way, next, way->items[next].time_us <= time_us);
    return next;
}

struct timed_point trajectory_at(const trajectory *way, int64_t time_us)
{
    size_t next = trajectory_next(way, time_us);
    if (next == 0 || next == way->count) {
        return way->items[next == 0 ? 0 : next - 1];
    }
    struct timed_point from = way->items[next - 1];
    struct timed_point to = way->items[next];
    return (struct timed_point){
        point3_between(from.at, to.at, time_us - from.time_us, to.time_us - from.time_us), to.link,
        time_us};
}

void trajectory_truncate(trajectory *way, int64_t time_us)
{
    struct timed_point last = trajectory_at(way, time_us);
    way->count = (size_t)max_i64((int64_t)trajectory_next(way, time_us), 1);
    if (!point3_equal(ARRAY_LAST(*way).at, last.at)) {
        ARRAY_PUSH(*way, last);
    }
}

// Can legs on these two links belong to one path? Each jump or drop is a path of its own.
static bool are_alike(const struct pace *pace, uint32_t link, uint32_t other)
{
    enum leg_kind kind = pace_kind(pace, link);
    return link == other || (kind == pace_kind(pace, other) && !leg_kind_is_airborne(kind) &&
                             pace_on_link(pace, link) == pace_on_link(pace, other));
}

// The index of the last point up to which one path at that speed keeps to the trajectory.
static size_t stretch_end(const trajectory *way, const struct pace *pace, size_t first,
                          int32_t speed_mm_s)
{
    const struct timed_point *points = way->items;
    int64_t slack_us = DRIFT_MM * (int64_t)US_PER_S / speed_mm_s;
    int64_t time_us = points[first].time_us;
    size_t last = first;
    for (; last + 1 < way->count; last++) {
        time_us += motion_leg_duration_us(points[last].at, points[last + 1].at, speed_mm_s);
        if (llabs(time_us - points[last + 1].time_us) > slack_us ||
            !are_alike(pace, points[first + 1].link, points[last + 1].link)) {
            break;
        }
    }
    return last;
}

int32_t trajectory_leg_speed_mm_s(const struct timed_point *from, int32_t top_mm_s)
{
    int64_t duration_us = max_i64(from[1].time_us - from[0].time_us, 1);
    int64_t slowest_us = motion_leg_duration_us(from[0].at, from[1].at, 1);
    return (int32_t)min_i64((slowest_us + duration_us - 1) / duration_us, top_mm_s);
}

static void add_stage(const trajectory *way, size_t first, size_t last, int32_t speed_mm_s,
                      path_queue *stages)
{
    point3_array points = {0};
    index_array links = {0};
    for (size_t i = first; i <= last; i++) {
        if (i == first || !point3_equal(way->items[i - 1].at, way->items[i].at)) {
            ARRAY_PUSH(points, way->items[i].at);
            ARRAY_PUSH(links, way->items[i].link);
        }
    }
    int64_t start_ms = ceil_ms(way->items[first].time_us);
    if (stages->count > 0) {
        start_ms = max_i64(start_ms, path_queue_end_ms(stages));
        ARRAY_LAST(*stages).interim = true;
    }
    struct path stage = {0};
    path_set(&stage, (struct motion_spec){start_ms, speed_mm_s, points.items, points.count},
             links.items);
    ARRAY_PUSH(*stages, stage);
    ARRAY_FREE(points);
    ARRAY_FREE(links);
}

void trajectory_to_paths(const trajectory *way, const struct pace *pace, path_queue *stages)
{
    path_queue_finish(stages);
    for (size_t first = 0; first + 1 < way->count;) {
        if (point3_equal(way->items[first].at, way->items[first + 1].at)) {
            first++;
            continue;
        }
        uint32_t link = way->items[first + 1].link;
        int32_t stage_mm_s = pace_on_link(pace, link);
        size_t last = stretch_end(way, pace, first, stage_mm_s);
        if (last == first) {
            stage_mm_s = trajectory_leg_speed_mm_s(&way->items[first], stage_mm_s);
            last = (size_t)max_i64((int64_t)stretch_end(way, pace, first, stage_mm_s),
                                   (int64_t)first + 1);
        }
        add_stage(way, first, last, stage_mm_s, stages);
        ARRAY_LAST(*stages).kind = pace_kind(pace, link);
        first = last;
    }
    if (stages->count == 0) {
        add_stage(way, 0, 0, pace->speed_mm_s, stages);
    }
}
