#include "sim/traffic/spots.h"

#include "shared/base/random.h"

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
    // A place on the way counts as passed from up to this many steps of the rim's depth before it.
    PASSING_STEPS = 3,

    // Free places are tried on rings, which lie farther apart as they grow.
    RING_RAYS = 32,
    RING_STEP_MM = 200,
    RING_GROWTH_DIVISOR = 16,
    RING_LIMIT_MM = 400 * 1000,
    // A place is free if nobody comes for this long, which is time enough for peers to hear of it.
    FREE_US = 300 * 1000,
    HOP_LIMIT = 24,
    HOP_MM = 8000,

    // A narrow place is sampled this often along the route and across it, and is at most this wide.
    PLUG_SAMPLE_MM = 200,
    PLUG_CROSS_SAMPLE_MM = 50,
    PLUG_WIDTH_MM = 6000,
};

// Will the holder stay at its stand?
static bool is_staying(const struct character *holder)
{
    return character_is_rooted(holder) ||
           (!ARRAY_LAST(holder->paths).interim &&
            holder->crowding.reserved_ms >= path_queue_end_ms(&holder->paths) &&
            (holder->intent != INTENT_STEER || holder->cut_off));
}

static bool is_settled(const struct character *holder)
{
    return is_staying(holder) || holder->crowding.is_aside;
}

// Returns the one with the lowest id among those that pass a test and stand within a gap of a
// point.
static const struct character *find_standing(struct traveller *traveller, struct point3 at,
                                             int32_t spare_mm,
                                             bool (*counts)(const struct character *holder))
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    const struct character *found = NULL;
    traveller_gather(traveller, bounds_around(xz_of(at), spare_mm), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *stand = traveller->near.items[i];
        int64_t reach_mm =
            traveller->agent.radius_mm + stand->stride.radius_mm + clearance.gap_mm + spare_mm;
        if (distance_squared(xz_of(at), xz_of(stand->stride.from)) < reach_mm * reach_mm &&
            abs(at.y - stand->stride.from.y) < clearance.height_mm && counts(stand->holder) &&
            (!found || stand->holder->id < found->id)) {
            found = stand->holder;
        }
    }
    return found;
}

bool spots_is_taken(struct traveller *traveller, struct point3 at)
{
    return find_standing(traveller, at, 0, is_staying) != NULL;
}

bool spots_is_held(struct traveller *traveller, struct point3 at, struct asking asking)
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.is_strict = true;
    struct stride own = stride_standing(at, 0, FOREVER_US, traveller->agent.radius_mm);
    bool is_held = false;
    traveller_gather(traveller, bounds_around(xz_of(at), 0), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count && !is_held; i++) {
        const struct reservation *stand = traveller->near.items[i];
        is_held = stride_contact_us(&own, &stand->stride, clearance) != FOREVER_US &&
                  !asking_allows(traveller, asking, stand);
    }
    return is_held;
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
        if (find_standing(traveller, trajectory_at(way, time_us).at, RIM_SPARE_MM, is_settled)) {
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
        bool is_taken =
            find_standing(traveller, trajectory_at(way, time_us).at, RIM_SPARE_MM, is_settled);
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

static struct point2 heading_at(int32_t yaw_mdeg)
{
    return point2_rotate((struct point2){1 << 20, 0}, yaw_mdeg);
}

static struct point2 ring_heading(int index, int count)
{
    return heading_at(index * (FULL_TURN_MDEG / count));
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
                find_standing(traveller, at_height(to, goal.y), RIM_SPARE_MM, is_settled)) {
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

bool spots_settle(struct traveller *traveller, trajectory *route, int64_t within_us,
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

void spots_pass_short(struct traveller *traveller, trajectory *route)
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

static bool is_free(struct traveller *traveller, struct point3 at)
{
    struct timed_point now = {at, .time_us = traveller->sim->now_ms * US_PER_MS};
    struct timed_point soon = {at, .time_us = now.time_us + FREE_US};
    // In a crowd, most places fail this first test, which is the quickest.
    traveller_gather(traveller, bounds_around(xz_of(at), 0), FOREVER_US, FOREVER_US);
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.is_strict = true;
    struct stride stand =
        stride_standing(at, now.time_us, soon.time_us, traveller->agent.radius_mm);
    return !traveller_meet_near(traveller, &stand, clearance).with &&
           !traveller_is_crowded(traveller, now, FREE_US, GAP_PLANNED) &&
           traveller_patrol_us(traveller, now, soon) == FOREVER_US;
}

// Tries the places on rings round the way's only point. A ray ends at the first wall that it meets.
static bool find_on_rings(struct traveller *traveller, trajectory *way, int32_t first_mdeg)
{
    struct point3 centre = way->items[0].at;
    struct point2 rays[RING_RAYS];
    size_t ray_count = traveller_sees(traveller, centre, xz_of(centre)) ? RING_RAYS : 0;
    for (size_t i = 0; i < ray_count; i++) {
        rays[i] = heading_at(first_mdeg + (int32_t)i * (FULL_TURN_MDEG / RING_RAYS));
    }
    int64_t step_mm = traveller_scaled_mm(traveller, RING_STEP_MM);
    int64_t limit_mm = traveller_scaled_mm(traveller, RING_LIMIT_MM);
    for (int64_t range_mm = step_mm; ray_count > 0 && range_mm < limit_mm;
         range_mm += max_i64(step_mm, range_mm / RING_GROWTH_DIVISOR)) {
        for (size_t i = ray_count; i-- > 0;) {
            struct point2 to = {centre.x + (int32_t)(rays[i].x * range_mm / (1 << 20)),
                                centre.z + (int32_t)(rays[i].z * range_mm / (1 << 20))};
            way->count = 1;
            if (!is_free(traveller, at_height(to, centre.y))) {
                continue;
            }
            if (!traveller_walk(traveller, way, to)) {
                rays[i] = rays[--ray_count];
            } else if (is_free(traveller, ARRAY_LAST(*way).at)) {
                return true;
            }
        }
    }
    way->count = 1;
    return false;
}

// Moves the way's only point some way in a heading, or in the first other that the ground allows.
static bool hop(struct traveller *traveller, trajectory *way, int64_t length_mm, int32_t *yaw_mdeg)
{
    for (int i = 0; i < 4; i++) {
        struct point2 heading = heading_at(*yaw_mdeg);
        if (traveller_advance(traveller, way,
                              heading_step(xz_of(way->items[0].at), heading, length_mm))) {
            way->items[0] = ARRAY_LAST(*way);
            way->count = 1;
            return true;
        }
        *yaw_mdeg = (*yaw_mdeg + FULL_TURN_MDEG / 4) % FULL_TURN_MDEG;
    }
    return false;
}

bool spots_find_free(struct traveller *traveller, struct point3 at, bool may_turn,
                     struct point3 *spot)
{
    struct timed_point start = {at, NAV_NO_LINK, traveller->sim->now_ms * US_PER_MS};
    *spot = at;
    if (!traveller_is_crowded(traveller, start, 1, GAP_LEAST / 2)) {
        return true;
    }
    traveller_watch_patrols(traveller, bounds_within(xz_of(at), RING_LIMIT_MM));
    // Each character tries other directions, so that a group comes out round.
    uint64_t random = (uint64_t)traveller->character->id << 32 ^ (uint64_t)traveller->sim->now_ms;
    int32_t yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
    trajectory way = {0};
    ARRAY_PUSH(way, start);
    bool is_found = find_on_rings(traveller, &way, yaw_mdeg);
    for (int i = 0; i < HOP_LIMIT && !is_found && !workload_is_spent(&traveller->sim->workload);
         i++) {
        // A link has no rings, so the search goes along it a body at a time.
        bool is_on_link = !traveller_sees(traveller, way.items[0].at, xz_of(way.items[0].at));
        if (!is_on_link) {
            yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
        }
        int64_t length_mm = traveller_scaled_mm(traveller, is_on_link ? RIM_DEPTH_MM : HOP_MM);
        if ((!may_turn && !is_on_link) || !hop(traveller, &way, length_mm, &yaw_mdeg)) {
            break;
        }
        is_found = is_free(traveller, way.items[0].at) || find_on_rings(traveller, &way, yaw_mdeg);
    }
    *spot = is_found ? ARRAY_LAST(way).at : at;
    ARRAY_FREE(way);
    return is_found;
}

bool spots_is_firm(const struct character *holder)
{
    return character_is_rooted(holder) || (is_staying(holder) && holder->replicated.is_firm &&
                                           (holder->is_ghost || holder->intent == INTENT_STAND));
}

static bool is_fixture(const struct character *holder)
{
    return spots_is_firm(holder) || (holder->is_ghost && is_staying(holder));
}

// Is the ground filled from a point to the first wall in a direction?
static bool is_filled_to_wall(struct traveller *traveller, struct point3 from,
                              struct point2 heading, index_array *plugs)
{
    int64_t step_mm = traveller_scaled_mm(traveller, PLUG_CROSS_SAMPLE_MM);
    for (int64_t away_mm = 0; away_mm < traveller_scaled_mm(traveller, PLUG_WIDTH_MM);
         away_mm += step_mm) {
        struct point2 at = heading_step(xz_of(from), heading, away_mm);
        if (away_mm > 0 && !traveller_sees(traveller, from, at)) {
            return true;
        }
        const struct character *plug =
            find_standing(traveller, at_height(at, from.y), 0, is_fixture);
        if (!plug) {
            return false;
        }
        if (!index_array_contains(plugs, plug->id)) {
            ARRAY_PUSH(*plugs, plug->id);
        }
    }
    return false;
}

bool spots_find_plug(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                     index_array *plugs)
{
    int64_t step_us = max_i64(traveller_scaled_us(traveller, PLUG_SAMPLE_MM), 1);
    for (int64_t time_us = horizon.narrow_us; time_us < horizon.time_us; time_us += step_us) {
        size_t next = trajectory_next(route, time_us);
        struct point3 at = trajectory_at(route, time_us).at;
        struct point2 left = heading_left(
            point2_sub(xz_of(route->items[next].at), xz_of(route->items[next - 1].at)));
        plugs->count = 0;
        if (find_standing(traveller, at, 0, is_fixture) &&
            is_filled_to_wall(traveller, at, left, plugs) &&
            is_filled_to_wall(traveller, at, (struct point2){-left.x, -left.z}, plugs)) {
            return true;
        }
    }
    return false;
}
