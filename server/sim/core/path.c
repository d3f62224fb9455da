#include "sim/core/path.h"

void walk_set(struct walk *walk, struct motion_plan plan, const uint32_t *links)
{
    motion_set_path(&walk->motion, plan);
    walk->links.count = 0;
    for (size_t i = 0; i < plan.count; i++) {
        ARRAY_PUSH(walk->links, links ? links[i] : NAV_NO_LINK);
    }
}

void walk_copy(struct walk *walk, const struct walk *other)
{
    walk->seq = other->seq;
    walk->reason = other->reason;
    walk->status = other->status;
    walk->teleport = other->teleport;
    walk->interim = other->interim;
    walk_set(walk, motion_plan_of(&other->motion), other->links.items);
}

void walk_finish(struct walk *walk)
{
    motion_finish(&walk->motion);
    ARRAY_FREE(walk->links);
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

static void add_waypoints(struct waypoints *waypoints, const struct walk *walk, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end; i++) {
        add_waypoint(waypoints, walk->motion.points.items[i], walk->links.items[i]);
    }
}

// Frees the waypoints.
static void set_waypoints(struct walk *walk, int64_t start_ms, int32_t speed_mm_s,
                          struct waypoints *waypoints)
{
    struct motion_plan plan = {start_ms, speed_mm_s, waypoints->points.items,
                               waypoints->points.count};
    walk_set(walk, plan, waypoints->links.items);
    ARRAY_FREE(waypoints->points);
    ARRAY_FREE(waypoints->links);
}

void walk_prepend(struct walk *walk, const struct walk *first)
{
    struct waypoints waypoints = {0};
    add_waypoints(&waypoints, first, 0, first->links.count);
    add_waypoints(&waypoints, walk, 0, walk->links.count);
    set_waypoints(walk, first->motion.start_ms, walk->motion.speed_mm_s, &waypoints);
}

void walk_slice(struct walk *walk, const struct walk *whole, int64_t from_ms, int64_t until_ms)
{
    struct waypoints waypoints = {0};
    until_ms = min_i64(until_ms, motion_end_ms(&whole->motion));
    size_t end = walk_next_point(whole, until_ms);
    add_waypoint(&waypoints, motion_position(&whole->motion, from_ms), NAV_NO_LINK);
    add_waypoints(&waypoints, whole, walk_next_point(whole, from_ms), end);
    if (end < whole->links.count) {
        add_waypoint(&waypoints, motion_position(&whole->motion, until_ms),
                     whole->links.items[end]);
    }
    set_waypoints(walk, from_ms, whole->motion.speed_mm_s, &waypoints);
}

void walk_set_speed(struct walk *walk, int32_t speed_mm_s)
{
    struct motion old = walk->motion;
    struct motion_plan plan = motion_plan_of(&old);
    plan.speed_mm_s = speed_mm_s;
    walk->motion = (struct motion){0};
    motion_set_path(&walk->motion, plan);
    motion_finish(&old);
}

void walk_shorten(struct walk *walk, int64_t cut_mm)
{
    struct motion_plan plan = motion_plan_of(&walk->motion);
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
    motion_set_path(&walk->motion, plan);
    walk->links.count = plan.count;
    free(points);
}

int64_t walk_length_mm(const struct walk *walk)
{
    const point3_array *points = &walk->motion.points;
    int64_t length_mm = 0;
    for (size_t i = 1; i < points->count; i++) {
        length_mm += distance3_mm(points->items[i - 1], points->items[i]);
    }
    return length_mm;
}

size_t walk_next_point(const struct walk *walk, int64_t time_ms)
{
    size_t next = motion_leg_at(&walk->motion, time_ms * US_PER_MS).next;
    return next > 0 ? next : 1;
}

void itinerary_add(itinerary *walks, const struct walk *walk)
{
    while (walks->count > 0 && ARRAY_LAST(*walks).motion.start_ms >= walk->motion.start_ms) {
        walk_finish(&walks->items[--walks->count]);
    }
    // Nearly every itinerary holds one walk or two, and there are many of them.
    if (walks->count == walks->capacity) {
        walks->items = memory_resize(walks->items, ++walks->capacity, sizeof *walks->items);
    }
    ARRAY_PUSH(*walks, (struct walk){0});
    walk_copy(&ARRAY_LAST(*walks), walk);
}

void itinerary_forget(itinerary *walks, int64_t time_ms)
{
    while (walks->count > 1 && walks->items[1].motion.start_ms <= time_ms) {
        walk_finish(&walks->items[0]);
        ARRAY_REMOVE(*walks, 0);
    }
}

void itinerary_finish(itinerary *walks)
{
    for (size_t i = 0; i < walks->count; i++) {
        walk_finish(&walks->items[i]);
    }
    ARRAY_FREE(*walks);
}

const struct walk *itinerary_at(const itinerary *walks, int64_t time_ms)
{
    size_t index = walks->count - 1;
    while (index > 0 && walks->items[index].motion.start_ms > time_ms) {
        index--;
    }
    return &walks->items[index];
}

struct point3 itinerary_position(const itinerary *walks, int64_t time_ms)
{
    return motion_position(&itinerary_at(walks, time_ms)->motion, time_ms);
}

int64_t itinerary_until_ms(const itinerary *walks, size_t index)
{
    return index + 1 < walks->count ? walks->items[index + 1].motion.start_ms : INT64_MAX;
}

int64_t itinerary_end_ms(const itinerary *walks)
{
    return motion_end_ms(&ARRAY_LAST(*walks).motion);
}

bool itinerary_uses_link(const itinerary *walks, uint32_t link, int64_t from_ms)
{
    for (size_t i = 0; i < walks->count; i++) {
        const struct walk *walk = &walks->items[i];
        if (itinerary_until_ms(walks, i) <= from_ms) {
            continue;
        }
        for (size_t j = walk_next_point(walk, from_ms); j < walk->links.count; j++) {
            if (walk->links.items[j] == link) {
                return true;
            }
        }
    }
    return false;
}
