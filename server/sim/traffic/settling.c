#include "sim/traffic/settling.h"

enum {
    // Rays fan out from a taken goal to either side of the approach. Each costs a little more than
    // the last, in thousandths of its length.
    RAYS_A_SIDE = 10,
    RAY_ANGLE_MDEG = 11500,
    RAY_PENALTY = 40,
    // The rim is where a ray has this much free ground beyond it, so no one settles in a pocket.
    RIM_DEPTH_MM = 1000,
    RIM_SPARE_MM = 30,
    // A character that is no farther than this beyond the rim stays where it is.
    NEAR_ENOUGH_MM = 300,
    // A place is open if a step of this length in each of these directions meets no wall. For such
    // a place, a character goes up to so much farther from its goal.
    OPEN_STEP_MM = 1000,
    OPEN_DIRECTIONS = 8,
    OPEN_SPARE_MM = 8000,
    OPEN_RING_STEP_MM = 400,
    RING_RAYS = 32,
    // A place on the way counts as passed from up to this many steps of the rim's depth before it.
    PASSING_STEPS = 3,
};

static bool is_settled(const struct character *holder)
{
    return spots_is_staying(holder) || holder->crowding.is_aside;
}

// Goes back along a way from its end, and returns the time of the first point that has free ground
// before it. Returns -1 if there is none after `least_us`.
static int64_t find_rim_us(struct traveller *traveller, const trajectory *way, int64_t least_us)
{
    int64_t start_us = way->items[0].time_us;
    int64_t step_us = max_i64(traveller_scaled_us(traveller, RIM_DEPTH_MM / 4), 1);
    int64_t taken_us = trajectory_end_us(way);
    int64_t time_us = taken_us;
    for (int free_steps = 0; free_steps < 4 && time_us > start_us;) {
        time_us = max_i64(time_us - step_us, start_us);
        free_steps++;
        if (spots_find_standing(traveller, trajectory_at(way, time_us).at, RIM_SPARE_MM,
                                is_settled)) {
            taken_us = time_us;
            free_steps = 0;
        }
        if (taken_us <= least_us) {
            return -1;
        }
    }
    int64_t free_us = max_i64(taken_us - step_us, start_us);
    for (int i = 0; i < 3; i++) {
        time_us = (free_us + taken_us) / 2;
        bool is_taken = spots_find_standing(traveller, trajectory_at(way, time_us).at, RIM_SPARE_MM,
                                            is_settled);
        *(is_taken ? &taken_us : &free_us) = time_us;
    }
    return free_us;
}

// Sets `way` to the route as far as a time, and from there straight to a point.
static bool turn_off(struct traveller *traveller, const trajectory *route, int64_t time_us,
                     struct point3 to, trajectory *way)
{
    way->count = 0;
    ARRAY_APPEND(*way, route->items, (size_t)max_i64((int64_t)trajectory_next(route, time_us), 1));
    return traveller_walk_to(traveller, way, to);
}

// Finds the rim on a ray from the goal, if it is less than `within_us` away.
static bool find_rim_on_ray(struct traveller *traveller, struct point3 goal, struct point2 heading,
                            int64_t within_us, struct timed_point *rim)
{
    int64_t length_mm = within_us * traveller->pace.speed_mm_s / US_PER_S +
                        traveller_scaled_mm(traveller, RIM_DEPTH_MM);
    trajectory ray = {0};
    ARRAY_PUSH(
        ray, (struct timed_point){at_height(heading_step(xz_of(goal), heading, length_mm), goal.y),
                                  NAV_NO_LINK, 0});
    trajectory_add(&ray, goal, NAV_NO_LINK, traveller->pace.speed_mm_s);
    int64_t rim_us = find_rim_us(traveller, &ray, max_i64(trajectory_end_us(&ray) - within_us, 0));
    struct point2 spot = xz_of(trajectory_at(&ray, rim_us).at);
    ray.count = 0;
    ARRAY_PUSH(ray, (struct timed_point){goal, NAV_NO_LINK, 0});
    bool is_found = rim_us >= 0 && traveller_walk(traveller, &ray, spot) &&
                    !spots_is_held(traveller, ARRAY_LAST(ray).at, (struct asking){0});
    *rim = ARRAY_LAST(ray);
    ARRAY_FREE(ray);
    return is_found;
}

// Replaces `best` with a way to a place on the rim that is nearer to the goal than `best_us`.
static void try_rays(struct traveller *traveller, const trajectory *route, int64_t best_us,
                     trajectory *best)
{
    struct point3 goal = ARRAY_LAST(*route).at;
    int64_t rim_us = trajectory_end_us(route) - best_us;
    struct point2 back = heading_scale(
        point2_sub(xz_of(trajectory_at(route, rim_us).at), xz_of(goal)), COORDINATE_LIMIT_MM);
    trajectory way = {0};
    for (int i = 2; i < 2 * (RAYS_A_SIDE + 1) && dot(back, back) > 0; i++) {
        int64_t penalty = 1000 + i / 2 * RAY_PENALTY;
        struct point2 heading =
            point2_rotate(back, (i % 2 == 0 ? 1 : -1) * (i / 2) * RAY_ANGLE_MDEG);
        struct timed_point rim;
        if (find_rim_on_ray(traveller, goal, heading, best_us * 1000 / penalty, &rim) &&
            rim.time_us * penalty / 1000 < best_us &&
            turn_off(traveller, route, rim_us, rim.at, &way)) {
            best_us = rim.time_us * penalty / 1000;
            best->count = 0;
            ARRAY_APPEND(*best, way.items, way.count);
        }
    }
    ARRAY_FREE(way);
}

static struct point2 ring_heading(int index, int count)
{
    return heading_of_yaw(index * (FULL_TURN_MDEG / count));
}

static bool is_open(struct traveller *traveller, struct point3 at)
{
    int64_t step_mm = traveller_scaled_mm(traveller, OPEN_STEP_MM);
    for (int i = 0; i < OPEN_DIRECTIONS; i++) {
        if (!traveller_sees(traveller, at,
                            heading_step(xz_of(at), ring_heading(i, OPEN_DIRECTIONS), step_mm))) {
            return false;
        }
    }
    return true;
}

// Finds the free and open place that is nearest to the goal, and among equals to the traveller's
// approach. A ray ends at a wall, or where it leaves open ground, so none leads out through a door.
static bool find_open_place(struct traveller *traveller, struct point3 goal, struct point3 approach,
                            struct point3 *place)
{
    bool has_ended[RING_RAYS] = {false};
    int64_t step_mm = traveller_scaled_mm(traveller, OPEN_RING_STEP_MM);
    int64_t limit_mm =
        xz_distance_mm(goal, approach) + traveller_scaled_mm(traveller, OPEN_SPARE_MM);
    int64_t best_squared = INT64_MAX;
    trajectory ray = {0};
    ARRAY_PUSH(ray, (struct timed_point){goal, NAV_NO_LINK, 0});
    for (int64_t range_mm = 2 * step_mm; range_mm < limit_mm && best_squared == INT64_MAX &&
                                         workload_has_share(&traveller->sim->workload, 1, 2);
         range_mm += step_mm) {
        for (int i = 0; i < RING_RAYS; i++) {
            struct point2 to = heading_step(xz_of(goal), ring_heading(i, RING_RAYS), range_mm);
            if (has_ended[i] ||
                spots_find_standing(traveller, at_height(to, goal.y), RIM_SPARE_MM, is_settled)) {
                continue;
            }
            ray.count = 1;
            has_ended[i] =
                !traveller_walk(traveller, &ray, to) || !is_open(traveller, ARRAY_LAST(ray).at);
            int64_t squared = distance_squared(to, xz_of(approach));
            if (!has_ended[i] && squared < best_squared &&
                !spots_is_held(traveller, ARRAY_LAST(ray).at, (struct asking){0})) {
                best_squared = squared;
                *place = ARRAY_LAST(ray).at;
            }
        }
    }
    ARRAY_FREE(ray);
    return best_squared != INT64_MAX;
}

// Would a character that settled at the way's end stand in a narrow place, or before one that lies
// between it and the goal?
static bool is_cramped(struct traveller *traveller, const trajectory *route, int64_t rim_us,
                       struct point3 place)
{
    int64_t step_us = max_i64(traveller_scaled_us(traveller, OPEN_STEP_MM), 1);
    bool is_cramped = !is_open(traveller, place);
    for (int64_t time_us = rim_us; time_us < trajectory_end_us(route) - step_us && !is_cramped;
         time_us += step_us) {
        is_cramped = !is_open(traveller, trajectory_at(route, time_us).at);
    }
    return is_cramped;
}

// Replaces `best` with a way to an open place near the goal, if there is one.
static void try_open_ground(struct traveller *traveller, const trajectory *route, int64_t rim_us,
                            trajectory *best)
{
    struct point3 place;
    trajectory way = {0};
    if (find_open_place(traveller, ARRAY_LAST(*route).at, trajectory_at(route, rim_us).at,
                        &place) &&
        (turn_off(traveller, route, rim_us, place, &way) ||
         turn_off(traveller, route, trajectory_end_us(route) - 1, place, &way) ||
         turn_off(traveller, route, trajectory_end_us(route), place, &way))) {
        best->count = 0;
        ARRAY_APPEND(*best, way.items, way.count);
    }
    ARRAY_FREE(way);
}

bool settling_at_rim(struct traveller *traveller, trajectory *route, int64_t within_us,
                     bool is_for_good)
{
    struct timed_point start = route->items[0];
    struct timed_point goal = ARRAY_LAST(*route);
    if (!spots_is_taken(traveller, goal.at)) {
        return false;
    }
    int64_t rim_us = traveller_takeoff_us(
        traveller, route, max_i64(find_rim_us(traveller, route, -1), start.time_us));
    if (rim_us - start.time_us > within_us) {
        return false;
    }
    trajectory best = {0};
    ARRAY_APPEND(best, route->items, route->count);
    trajectory_truncate(&best, rim_us);
    try_rays(traveller, route, goal.time_us - rim_us, &best);
    // A place right beside a goal that is itself at a wall is as good as any.
    bool is_beside =
        xz_distance_mm(ARRAY_LAST(best).at, goal.at) < traveller_scaled_mm(traveller, OPEN_STEP_MM);
    bool seeks_room = is_for_good && (!is_beside || is_open(traveller, goal.at));
    if (seeks_room && is_cramped(traveller, route, rim_us, ARRAY_LAST(best).at)) {
        try_open_ground(traveller, route, rim_us, &best);
    }
    seeks_room = seeks_room && is_open(traveller, ARRAY_LAST(best).at);
    int64_t near_enough_mm = xz_distance_mm(ARRAY_LAST(best).at, goal.at) +
                             traveller_scaled_mm(traveller, NEAR_ENOUGH_MM);
    if (goal.time_us - start.time_us < traveller_time_us(traveller, near_enough_mm) &&
        !traveller_meet_standing(traveller, start, GAP_KEPT).with &&
        !(seeks_room && is_cramped(traveller, route, start.time_us, start.at))) {
        best.count = 1;
    }
    ARRAY_FREE(*route);
    *route = best;
    return true;
}

void settling_short(struct traveller *traveller, trajectory *route)
{
    int64_t step_us = traveller_scaled_us(traveller, RIM_DEPTH_MM);
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.is_strict = true;
    for (int64_t i = 0; i <= PASSING_STEPS; i++) {
        int64_t time_us = max_i64(trajectory_end_us(route) - i * step_us, route->items[0].time_us);
        time_us = traveller_takeoff_us(traveller, route, time_us);
        struct point3 at = trajectory_at(route, time_us).at;
        struct stride body = stride_standing(at, time_us, time_us + 1, traveller->agent.radius_mm);
        traveller_gather(traveller, bounds_around(xz_of(at), 0), FOREVER_US, FOREVER_US);
        if (!traveller_meet_near(traveller, &body, clearance).with) {
            trajectory_truncate(route, time_us);
            return;
        }
    }
}
