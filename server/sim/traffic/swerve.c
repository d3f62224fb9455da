#include "sim/traffic/swerve.h"

#include "shared/base/heap.h"

enum {
    // Each of the three mends is tried at this many sizes, and the least that clears is offered.
    SIZES = 10,
    SIDE_STEP_MM = 200,
    DELAY_STEP_US = 100 * 1000,
    // A mend aims this much wider than it must, since the other may be turning.
    SPARE_MM = 40,
    // A bend counts as this much lost time, and one to the left as more, so that everyone keeps
    // right.
    BEND_US = 30 * 1000,
    LEFT_US = 15 * 1000,
    MOST_LOST_US = 1500 * 1000,
    // An attempt that gets farther before its encounter is preferred, by this share of the time.
    PROGRESS_DIVISOR = 10,
    // The other is taken to keep its course for this long round the encounter.
    COURSE_US = 1000 * 1000,
    // Waypoints this near to the encounter are replaced, unless they are the ends of the way.
    REPLACED_MM = 700,
};

// A change to an earlier attempt: from its point `before` by way of `via` to its point `after`.
struct mend {
    // Where that attempt's points lie in the pool.
    size_t first;
    size_t count;
    size_t before;
    size_t after;
    struct point2 via;
    int64_t delay_us;
    int64_t cost_us;
};

struct swerving {
    struct traveller *traveller;
    // The attempt in hand, which has only the points that matter before the horizon.
    trajectory *way;
    trajectory pool;
    ARRAY(struct mend) mends;
    min_heap queue;
};

// Slows the legs from a point on, so that the last point is reached that much later.
static void delay_from(trajectory *way, size_t first, int64_t delay_us)
{
    int64_t start_us = way->items[first].time_us;
    int64_t duration_us = max_i64(trajectory_end_us(way) - start_us, 1);
    for (size_t i = first + 1; i < way->count; i++) {
        way->items[i].time_us +=
            fixed_divide((int128)delay_us * (way->items[i].time_us - start_us), duration_us);
    }
}

// Makes the mend the attempt in hand. Returns false if a wall is in its way.
static bool apply(struct swerving *swerving, const struct mend *mend)
{
    const struct timed_point *old = &swerving->pool.items[mend->first];
    trajectory *way = swerving->way;
    way->count = 0;
    ARRAY_APPEND(*way, old, mend->before + 1);
    if (!traveller_walk(swerving->traveller, way, mend->via)) {
        return false;
    }
    if (mend->delay_us > 0) {
        delay_from(way, mend->before, mend->delay_us);
    }
    if (!traveller_walk_to(swerving->traveller, way, old[mend->after].at)) {
        return false;
    }
    trajectory_join(way, &old[mend->after], mend->count - mend->after);
    return true;
}

// What the mends of one encounter have in common.
struct obstruction {
    struct mend mend;
    struct timed_point from;
    struct timed_point to;
    // Where the two would be nearest.
    struct timed_point nearest;
    struct stride course;
    int64_t met_us;
};

static bool leg_clears(const struct traveller *traveller, const struct stride *course,
                       struct timed_point from, struct timed_point to)
{
    int64_t start_us = max_i64(from.time_us, course->start_us);
    int64_t end_us = min_i64(to.time_us, course->end_us);
    if (start_us >= end_us) {
        return true;
    }
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.gap_mm += SPARE_MM;
    struct stride stride = stride_of_leg(from, to, start_us, end_us, traveller->agent.radius_mm);
    workload_add(&traveller->sim->workload, WORK_STRIDE_TEST, 3);
    return stride_contact_us(&stride, course, clearance) == FOREVER_US;
}

// Offers the mend by way of a point, and returns true, if that clears the other's course.
static bool offer(struct swerving *swerving, const struct obstruction *obstruction,
                  struct point2 aside, int64_t delay_us, int64_t penalty_us)
{
    const struct traveller *traveller = swerving->traveller;
    struct timed_point from = obstruction->from;
    struct timed_point to = obstruction->to;
    struct timed_point via = obstruction->nearest;
    via.at = at_height(point2_add(xz_of(via.at), aside), via.at.y);
    int64_t walk_us = motion_leg_duration_us(from.at, via.at, traveller->pace.speed_mm_s);
    via.time_us = delay_us > 0 ? via.time_us + delay_us : from.time_us + walk_us;
    if (walk_us == 0 || !leg_clears(traveller, &obstruction->course, from, via)) {
        return false;
    }
    to.time_us = via.time_us + motion_leg_duration_us(via.at, to.at, traveller->pace.speed_mm_s);
    if (!leg_clears(traveller, &obstruction->course, via, to)) {
        return false;
    }
    struct mend mend = obstruction->mend;
    mend.via = xz_of(via.at);
    mend.delay_us = via.time_us - from.time_us - walk_us;
    const struct timed_point bend[] = {
        from, {via.at, .link = NAV_NO_LINK}, {to.at, .link = NAV_NO_LINK}};
    int64_t surcharge_mm = traveller_surcharge_mm(swerving->traveller, bend, COUNT_OF(bend),
                                                  &swerving->pool.items[mend.first + mend.before],
                                                  mend.after - mend.before + 1);
    mend.cost_us += penalty_us + to.time_us - obstruction->to.time_us +
                    traveller_time_us(traveller, surcharge_mm);
    if (mend.cost_us <= MOST_LOST_US) {
        int64_t key = mend.cost_us - obstruction->met_us / PROGRESS_DIVISOR;
        heap_push(&swerving->queue, (struct heap_item){key, .id = (uint32_t)swerving->mends.count});
        ARRAY_PUSH(swerving->mends, mend);
    }
    return true;
}

static void offer_mends(struct swerving *swerving, const struct obstruction *obstruction)
{
    struct point2 heading = point2_sub(xz_of(obstruction->to.at), xz_of(obstruction->from.at));
    struct point2 left = heading_scale(heading_left(heading),
                                       traveller_scaled_mm(swerving->traveller, SIDE_STEP_MM));
    bool has_right = false;
    bool has_left = false;
    bool has_later = false;
    for (int32_t size = 1; size <= SIZES; size++) {
        struct point2 aside = {left.x * size, left.z * size};
        has_right = has_right ||
                    offer(swerving, obstruction, (struct point2){-aside.x, -aside.z}, 0, BEND_US);
        has_left = has_left || offer(swerving, obstruction, aside, 0, BEND_US + LEFT_US);
        has_later = has_later || offer(swerving, obstruction, (struct point2){0, 0},
                                       (int64_t)size * DELAY_STEP_US, BEND_US);
    }
}

// When the two would be nearest, if both kept their course from the encounter on.
static int64_t nearest_us(const struct stride *own, const struct stride *course)
{
    int64_t later_us = own->start_us + COURSE_US;
    struct point2 offset =
        point2_sub(xz_of(own->from), xz_of(stride_position(course, own->start_us)));
    struct point2 later =
        point2_sub(xz_of(stride_position(own, later_us)), xz_of(stride_position(course, later_us)));
    struct point2 drift = point2_sub(later, offset);
    int64_t squared = max_i64(dot(drift, drift), 1);
    int64_t along = clamp_i64(-dot(offset, drift), 0, squared);
    return own->start_us + fixed_divide((int128)along * COURSE_US, squared);
}

static void mend_encounter(struct swerving *swerving, struct encounter encounter, int64_t cost_us)
{
    const trajectory *way = swerving->way;
    const struct timed_point *points = way->items;
    size_t after = trajectory_next(way, encounter.time_us);
    if (after == way->count) {
        return;
    }
    struct stride own = stride_of_leg(points[after - 1], points[after], encounter.time_us,
                                      min_i64(points[after].time_us, encounter.time_us + COURSE_US),
                                      swerving->traveller->agent.radius_mm);
    struct stride course = encounter.with->stride;
    course.from = stride_position(&course, encounter.time_us - COURSE_US);
    course.start_us = encounter.time_us - COURSE_US;
    course.end_us = encounter.time_us + 2 * (int64_t)COURSE_US;
    int64_t time_us = nearest_us(&own, &course);
    int64_t replaced_us = traveller_scaled_us(swerving->traveller, REPLACED_MM);
    size_t before = after - 1;
    while (before > 0 && points[before].time_us > encounter.time_us - replaced_us) {
        before--;
    }
    while (after + 1 < way->count && points[after].time_us < time_us + replaced_us) {
        after++;
    }
    if (time_us > points[after].time_us - replaced_us / 2) {
        time_us = max_i64(points[after].time_us - replaced_us / 2,
                          (points[before].time_us + points[after].time_us) / 2);
    }
    struct obstruction obstruction = {
        .mend = {swerving->pool.count, way->count, before, after, .cost_us = cost_us},
        .from = points[before],
        .to = points[after],
        .nearest = trajectory_at(way, time_us),
        .course = course,
        .met_us = encounter.time_us - points[0].time_us,
    };
    ARRAY_APPEND(swerving->pool, points, way->count);
    offer_mends(swerving, &obstruction);
}

// Tests the attempt in hand from a time on. Returns how far it can be reserved, or else offers its
// mends and returns FOREVER_US.
static int64_t test(struct swerving *swerving, int64_t from_us, int64_t horizon_us, int64_t cost_us)
{
    struct traveller *traveller = swerving->traveller;
    const trajectory *way = swerving->way;
    struct encounter encounter = traveller_meet(traveller, way, from_us, horizon_us, GAP_PLANNED);
    if (encounter.with) {
        mend_encounter(swerving, encounter, cost_us);
        return FOREVER_US;
    }
    int64_t start_us = way->items[0].time_us;
    // The caller has dealt with the patrols on the route itself.
    if (cost_us > 0 && traveller_patrol_on_us(traveller, way, start_us, horizon_us) != FOREVER_US) {
        return FOREVER_US;
    }
    int64_t least_us = start_us + (horizon_us - start_us) / 2;
    return horizon_find_stand_us(traveller, way, horizon_us, least_us, GAP_PLANNED);
}

int64_t swerve_find(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                    int attempts, trajectory *way)
{
    struct swerving swerving = {traveller, .way = way};
    size_t last = (size_t)min_i64((int64_t)trajectory_next(route, horizon.time_us + COURSE_US),
                                  (int64_t)route->count - 1);
    int64_t beyond_us = route->items[last].time_us - horizon.time_us;
    way->count = 0;
    ARRAY_APPEND(*way, route->items, last + 1);
    int64_t reserved_us = test(&swerving, route->items[0].time_us, horizon.time_us, 0);
    for (; reserved_us == FOREVER_US && attempts > 0 && swerving.queue.count > 0; attempts--) {
        struct mend mend = swerving.mends.items[heap_pop(&swerving.queue).id];
        if (apply(&swerving, &mend)) {
            reserved_us = test(&swerving, way->items[mend.before].time_us,
                               trajectory_end_us(way) - beyond_us, max_i64(mend.cost_us, 1));
        }
    }
    trajectory_join(way, &route->items[last], route->count - last);
    ARRAY_FREE(swerving.pool);
    ARRAY_FREE(swerving.mends);
    ARRAY_FREE(swerving.queue);
    return reserved_us;
}
