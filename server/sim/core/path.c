#include "sim/core/path.h"

#include "shared/motion/path_queue.h"

#include <string.h>

enum {
    // Paths start on whole milliseconds, so those of one flight may be this far apart.
    FLIGHT_PAUSE_MS = 2,
};

void path_set(struct path *path, struct motion_spec plan, const uint32_t *links)
{
    motion_set_path(&path->motion, plan);
    path->links.count = 0;
    for (size_t i = 0; i < plan.count; i++) {
        ARRAY_PUSH(path->links, links ? links[i] : NAV_NO_LINK);
    }
}

void path_copy(struct path *path, const struct path *other)
{
    path->seq = other->seq;
    path->reason = other->reason;
    path->status = other->status;
    path->teleport = other->teleport;
    path->interim = other->interim;
    path->has_yaw = other->has_yaw;
    path->keeps_yaw = other->keeps_yaw;
    path->yaw_mdeg = other->yaw_mdeg;
    path->kind = other->kind;
    path_set(path, motion_spec_of(&other->motion), other->links.items);
    // The legs of a route may have speeds of their own.
    memcpy(path->motion.offsets_us.items, other->motion.offsets_us.items,
           other->motion.offsets_us.count * sizeof *other->motion.offsets_us.items);
}

void path_finish(struct path *path)
{
    motion_finish(&path->motion);
    ARRAY_FREE(path->links);
}

// Waypoints, each with the link on which one arrives there.
struct waypoints {
    point3_array points;
    index_array links;
};

static void add_waypoint(struct waypoints *waypoints, struct point3 point, uint32_t link)
{
    if (waypoints->points.count == 0 || !point3_equal(ARRAY_LAST(waypoints->points), point)) {
        ARRAY_PUSH(waypoints->points, point);
        ARRAY_PUSH(waypoints->links, link);
    }
}

static void add_waypoints(struct waypoints *waypoints, const struct path *path, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end; i++) {
        add_waypoint(waypoints, path->motion.points.items[i], path->links.items[i]);
    }
}

// Frees the waypoints.
static void set_waypoints(struct path *path, int64_t start_ms, int32_t speed_mm_s,
                          struct waypoints *waypoints)
{
    struct motion_spec plan = {start_ms, speed_mm_s, waypoints->points.items,
                               waypoints->points.count};
    path_set(path, plan, waypoints->links.items);
    ARRAY_FREE(waypoints->points);
    ARRAY_FREE(waypoints->links);
}

void path_slice(struct path *path, const struct path *whole, int64_t from_ms, int64_t until_ms)
{
    struct waypoints waypoints = {0};
    until_ms = min_i64(until_ms, motion_end_ms(&whole->motion));
    size_t end = path_next_point(whole, until_ms);
    add_waypoint(&waypoints, motion_position(&whole->motion, from_ms), NAV_NO_LINK);
    add_waypoints(&waypoints, whole, path_next_point(whole, from_ms), end);
    if (end < whole->links.count) {
        add_waypoint(&waypoints, motion_position(&whole->motion, until_ms),
                     whole->links.items[end]);
    }
    set_waypoints(path, from_ms, whole->motion.speed_mm_s, &waypoints);
}

void path_set_speed(struct path *path, int32_t speed_mm_s)
{
    struct motion old = path->motion;
    struct motion_spec plan = motion_spec_of(&old);
    plan.speed_mm_s = speed_mm_s;
    path->motion = (struct motion){0};
    motion_set_path(&path->motion, plan);
    motion_finish(&old);
}

void path_shorten(struct path *path, int64_t cut_mm)
{
    struct motion_spec plan = motion_spec_of(&path->motion);
    struct point3 *points = memory_copy(plan.points, plan.count, sizeof *points);
    while (cut_mm > 0 && plan.count > 1) {
        struct point3 *last = &points[plan.count - 1];
        int64_t leg_mm = distance3_mm(last[-1], *last);
        if (leg_mm > cut_mm + 1) {
            *last = point3_between(*last, last[-1], cut_mm, leg_mm);
        } else {
            plan.count--;
        }
        cut_mm -= leg_mm;
    }
    plan.points = points;
    motion_set_path(&path->motion, plan);
    path->links.count = plan.count;
    free(points);
}

int64_t path_length_mm(const struct path *path)
{
    const point3_array *points = &path->motion.points;
    int64_t length_mm = 0;
    for (size_t i = 1; i < points->count; i++) {
        length_mm += distance3_mm(points->items[i - 1], points->items[i]);
    }
    return length_mm;
}

size_t path_next_point(const struct path *path, int64_t time_ms)
{
    size_t next = motion_leg_at(&path->motion, time_ms * US_PER_MS).next;
    return next > 0 ? next : 1;
}

// A segment that meets a rectangle's bounds misses it only if all four corners lie to one side.
static bool segment_meets(struct point2 a, struct point2 b, struct bounds box)
{
    int sides = sign_of(turn(a, b, box.min)) + sign_of(turn(a, b, box.max)) +
                sign_of(turn(a, b, (struct point2){box.min.x, box.max.z})) +
                sign_of(turn(a, b, (struct point2){box.max.x, box.min.z}));
    return bounds_meet(bounds_of(a, b), box) && abs(sides) < 4;
}

bool path_meets(const struct path *path, int64_t from_ms, struct bounds box)
{
    const point3_array *points = &path->motion.points;
    struct point2 at = xz_of(motion_position(&path->motion, from_ms));
    for (size_t i = path_next_point(path, from_ms); i < points->count; i++) {
        if (segment_meets(at, xz_of(points->items[i]), box)) {
            return true;
        }
        at = xz_of(points->items[i]);
    }
    return false;
}

void path_queue_add(path_queue *paths, const struct path *path)
{
    size_t kept = PATH_QUEUE_COUNT_BEFORE(*paths, path->motion.start_ms);
    while (paths->count > kept) {
        path_finish(&paths->items[--paths->count]);
    }
    // Nearly every path queue holds one path or two, and there are many of them.
    if (paths->count == paths->capacity) {
        paths->items = memory_resize(paths->items, ++paths->capacity, sizeof *paths->items);
    }
    ARRAY_PUSH(*paths, (struct path){0});
    path_copy(&ARRAY_LAST(*paths), path);
}

// Is the path at `index` in the air, and does the next one carry that flight on?
static bool flies_on(const path_queue *paths, size_t index)
{
    const struct path *path = &paths->items[index];
    return index + 1 < paths->count && leg_kind_is_airborne(path[0].kind) &&
           leg_kind_is_airborne(path[1].kind) &&
           path[1].motion.start_ms <= motion_end_ms(&path[0].motion) + FLIGHT_PAUSE_MS;
}

void path_queue_forget(path_queue *paths, int64_t time_ms)
{
    // The paths of a flight stay until it is over.
    while (paths->count > 1 && paths->items[1].motion.start_ms <= time_ms &&
           !(flies_on(paths, 0) && path_queue_landing_ms(paths, time_ms) > time_ms)) {
        path_finish(&paths->items[0]);
        ARRAY_REMOVE(*paths, 0);
    }
}

void path_queue_finish(path_queue *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        path_finish(&paths->items[i]);
    }
    ARRAY_FREE(*paths);
}

const struct path *path_queue_at(const path_queue *paths, int64_t time_ms)
{
    return &paths->items[PATH_QUEUE_INDEX_AT(*paths, time_ms)];
}

struct point3 path_queue_position(const path_queue *paths, int64_t time_ms)
{
    return motion_position(&path_queue_at(paths, time_ms)->motion, time_ms);
}

int64_t path_queue_until_ms(const path_queue *paths, size_t index)
{
    return PATH_QUEUE_UNTIL_MS(*paths, index);
}

int64_t path_queue_end_ms(const path_queue *paths)
{
    return motion_end_ms(&ARRAY_LAST(*paths).motion);
}

int64_t path_queue_top_speed_mm_s(const path_queue *paths, int64_t time_ms)
{
    int64_t top_mm_s = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const struct motion *motion = &paths->items[i].motion;
        top_mm_s =
            motion_end_ms(motion) > time_ms ? max_i64(top_mm_s, motion->speed_mm_s) : top_mm_s;
    }
    return top_mm_s;
}

// When the path at `index` comes to its end, or is replaced if that is sooner.
static int64_t over_ms(const path_queue *paths, size_t index)
{
    return min_i64(motion_end_ms(&paths->items[index].motion), path_queue_until_ms(paths, index));
}

int64_t path_queue_landing_ms(const path_queue *paths, int64_t time_ms)
{
    size_t index = PATH_QUEUE_INDEX_AT(*paths, time_ms);
    const struct path *path = &paths->items[index];
    if (!leg_kind_is_airborne(path->kind) ||
        (time_ms <= path->motion.start_ms && !(index > 0 && flies_on(paths, index - 1)))) {
        return time_ms;
    }
    while (flies_on(paths, index)) {
        index++;
    }
    return max_i64(time_ms, over_ms(paths, index));
}

int64_t path_queue_takeoff_ms(const path_queue *paths, int64_t time_ms)
{
    if (path_queue_landing_ms(paths, time_ms) == time_ms) {
        return time_ms;
    }
    size_t index = PATH_QUEUE_INDEX_AT(*paths, time_ms);
    while (index > 0 && flies_on(paths, index - 1)) {
        index--;
    }
    return paths->items[index].motion.start_ms;
}

int64_t path_queue_recovery_ms(const path_queue *paths, int64_t time_ms)
{
    size_t index = PATH_QUEUE_INDEX_AT(*paths, time_ms);
    return paths->items[index].keeps_yaw ? max_i64(time_ms, over_ms(paths, index)) : time_ms;
}

struct queued_leg path_queue_leg_at(const path_queue *paths, int64_t time_us)
{
    size_t index = PATH_QUEUE_INDEX_AT(*paths, time_us / US_PER_MS);
    const struct path *path = &paths->items[index];
    struct motion_leg leg = motion_leg_at(&path->motion, time_us);
    int64_t until_ms = min_i64(path_queue_until_ms(paths, index), INT64_MAX / US_PER_MS);
    return (struct queued_leg){
        leg, leg.next < path->links.count ? path->links.items[leg.next] : NAV_NO_LINK,
        min_i64(leg.end_us, until_ms * US_PER_MS)};
}

bool path_queue_uses_link(const path_queue *paths, uint32_t link, int64_t from_ms)
{
    for (size_t i = 0; i < paths->count; i++) {
        const struct path *path = &paths->items[i];
        if (path_queue_until_ms(paths, i) <= from_ms) {
            continue;
        }
        for (size_t j = path_next_point(path, from_ms); j < path->links.count; j++) {
            if (path->links.items[j] == link) {
                return true;
            }
        }
    }
    return false;
}
