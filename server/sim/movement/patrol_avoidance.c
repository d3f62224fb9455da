#include "sim/movement/patrol_avoidance.h"

#include "sim/movement/heading.h"

enum {
    // How far ahead a plan looks for patrols, and for the one that was last in the way. A fresh
    // walk must never be due for a replan already.
    NEAR_MS = LONGEST_GUARD_MS + 300,
    WARY_MS = 10 * 1000,
    // A detour goes round what a patrol sweeps from this long before a contact to this long after.
    SWEEP_BEFORE_MS = 1000,
    SWEEP_AFTER_MS = 1500,
    DETOUR_ROUNDS = 3,
    WAIT_STEP_MS = 200,
    LONGEST_WAIT_MS = 12 * 1000,
    REFUGE_DIRECTIONS = 16,
    REFUGE_CLEARANCE_MM = 100,
    // A refuge that is safe for this long is as good as any.
    REFUGE_SAFE_MS = 60 * 1000,
};

// How far off refuges are tried, in quarters of a patrol's half width.
static const int REFUGE_QUARTERS[] = {1, 2, 4, 6, 10, 20, 60};

struct contact traffic_conflict(struct sim *sim, const struct character *character,
                                const struct walk *walk)
{
    int64_t start_ms = walk->motion.start_ms;
    int64_t settled_ms = motion_end_ms(&walk->motion) + SETTLE_MS;
    struct contact contact =
        lookout_walk(sim, character, walk, start_ms, min_i64(start_ms + NEAR_MS, settled_ms));
    const struct object *feared = objects_get(&sim->objects, character->wary_of);
    if (contact.time_ms == NEVER_MS && feared && object_patrols(feared)) {
        contact.object = character->wary_of;
        contact.time_ms = lookout_object_ms(sim, character, walk, contact.object, start_ms,
                                            min_i64(start_ms + WARY_MS, settled_ms));
    }
    return contact;
}

// A dodge must not lead into another patrol soon after, where there may be no way out.
static struct contact dodge_conflict(struct sim *sim, const struct character *character,
                                     const struct walk *walk)
{
    int64_t start_ms = walk->motion.start_ms;
    return lookout_walk(sim, character, walk, start_ms,
                        min_i64(start_ms + WARY_MS, motion_end_ms(&walk->motion) + SETTLE_MS));
}

static bool gets_as_far(const struct walk *detour, const struct walk *route)
{
    return route->status == STATUS_REACHED ? detour->status == STATUS_REACHED
                                           : point3_equal(walk_end(detour), walk_end(route));
}

static bool find_detour(struct sim *sim, const struct character *character,
                        const struct walk *route, struct contact contact, struct walk *detour)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    route_reset(sim, character);
    for (int round = 0; round < DETOUR_ROUNDS; round++) {
        if (!object_patrols(objects_get(&sim->objects, contact.object))) {
            return false;
        }
        route_add_sweep(sim, contact.object,
                        max_i64(start.time_ms, contact.time_ms - SWEEP_BEFORE_MS),
                        contact.time_ms + SWEEP_AFTER_MS);
        if (!route_find(sim, character, start, false, detour) || !gets_as_far(detour, route)) {
            return false;
        }
        contact = dodge_conflict(sim, character, detour);
        if (contact.time_ms == NEVER_MS) {
            return true;
        }
    }
    return false;
}

// Delays the walk by as little as clears it, and by no more than `longest_ms`.
static bool find_wait(struct sim *sim, const struct character *character, int64_t longest_ms,
                      struct walk *walk)
{
    int64_t from_ms = walk->motion.start_ms;
    int64_t last_ms = from_ms + longest_ms;
    struct contact run_over =
        lookout_standing(sim, character, walk->motion.points.items[0], from_ms, last_ms);
    last_ms = min_i64(last_ms, run_over.time_ms - 1);
    for (int64_t go_ms = from_ms + WAIT_STEP_MS;
         go_ms <= last_ms && !workload_is_spent(&sim->workload); go_ms += WAIT_STEP_MS) {
        walk->motion.start_ms = go_ms;
        if (dodge_conflict(sim, character, walk).time_ms == NEVER_MS) {
            return true;
        }
    }
    return false;
}

bool traffic_pass(struct sim *sim, const struct character *character, const struct walk *route,
                  struct walk *passage)
{
    walk_copy(passage, route);
    struct contact contact = traffic_conflict(sim, character, route);
    if (contact.time_ms == NEVER_MS) {
        return true;
    }
    struct walk *detour = &sim->scratch.detour;
    if (!find_detour(sim, character, route, contact, detour)) {
        return find_wait(sim, character, LONGEST_WAIT_MS, passage);
    }
    int64_t lost_ms = motion_end_ms(&detour->motion) - motion_end_ms(&route->motion);
    if (!find_wait(sim, character, min_i64(lost_ms - WAIT_PENALTY_MS, LONGEST_WAIT_MS), passage)) {
        walk_copy(passage, detour);
    }
    return true;
}

bool traffic_is_single(struct sim *sim, const struct character *character, const struct walk *route)
{
    index_array patrols = {0};
    lookout_list_patrols(sim, character, route, &patrols);
    bool is_single = patrols.count == 1;
    ARRAY_FREE(patrols);
    return is_single;
}

// The way that a patrol is going at a time.
static struct point2 bearing_of(const struct object *object, int64_t time_ms)
{
    struct motion_leg leg = motion_leg_at(&object->patrol, time_ms * US_PER_MS);
    struct point2 bearing = point2_sub(plan_of(leg.to), plan_of(leg.from));
    return bearing.x != 0 || bearing.z != 0 ? bearing : (struct point2){1, 0};
}

// Settles a point that was found by rounding or by guessing its height.
static struct point3 on_the_floor(struct sim *sim, const struct character *character,
                                  struct point3 point)
{
    struct nav_agent agent = route_agent(sim, character->radius_mm);
    struct point3 settled;
    return nav_nearest(sim->nav, &agent, point, CONTACT_SLACK_MM, &settled) ? settled : point;
}

// How far one can walk in each direction. The first is the patrol's own, which leads along a
// corridor that it fills.
static void cast_rays(struct sim *sim, const struct character *character, struct point3 from,
                      struct point2 bearing, int64_t length_mm, struct point3 *ends)
{
    struct nav_agent agent = route_agent(sim, character->radius_mm);
    struct point3 free_point = on_the_floor(sim, character, from);
    workload_add(&sim->workload, WORK_CAST, REFUGE_DIRECTIONS);
    struct point2 first = heading_scale(bearing, COORDINATE_LIMIT_MM);
    for (int i = 0; i < REFUGE_DIRECTIONS; i++) {
        struct point2 heading = point2_rotate(first, i * (FULL_TURN_MDEG / REFUGE_DIRECTIONS));
        struct nav_hit hit = nav_cast_leg(sim->nav, &agent, free_point,
                                          heading_step(plan_of(from), heading, length_mm));
        ends[i] = hit.kind == NAV_HIT_NO_START ? from : hit.at;
    }
}

struct refuge {
    struct point3 at;
    // When the character would be run over, on the way or there.
    int64_t safe_until_ms;
    // How far that leaves it from where it wants to be, squared.
    int64_t remoteness;
};

// The walk is straight in plan, and follows the ground.
static void set_straight(struct sim *sim, struct walk *walk, const struct character *character,
                         struct start start, struct point3 to)
{
    struct nav_agent agent = route_agent(sim, character->radius_mm);
    point3_array *points = &sim->scratch.points;
    points->count = 0;
    ARRAY_PUSH(*points, start.at);
    nav_follow_ground(sim->nav, &agent, start.at, to, points);
    workload_add(&sim->workload, WORK_CAST, 1);
    struct motion_plan plan = {start.time_ms, character->speed_mm_s, points->items, points->count};
    walk_set(walk, plan, NULL);
}

static void try_refuge(struct sim *sim, const struct character *character, struct start start,
                       struct point3 at, struct walk *walk, struct refuge *best)
{
    if (point2_equal(plan_of(at), plan_of(start.at))) {
        return;
    }
    set_straight(sim, walk, character, start, at);
    int64_t enough_ms = start.time_ms + REFUGE_SAFE_MS;
    struct contact contact = lookout_walk(sim, character, walk, start.time_ms, enough_ms);
    bool has_goal = character->intent == INTENT_GO || character->intent == INTENT_FOLLOW;
    struct refuge refuge = {
        .at = walk_end(walk),
        .safe_until_ms = contact.time_ms,
        .remoteness = distance_squared(plan_of(at), plan_of(has_goal ? character->goal : start.at)),
    };
    if (refuge.safe_until_ms > best->safe_until_ms ||
        (refuge.safe_until_ms == best->safe_until_ms && refuge.remoteness < best->remoteness)) {
        *best = refuge;
    }
}

bool traffic_step_aside(struct sim *sim, const struct character *character, struct start start,
                        struct walk *walk)
{
    struct contact threat =
        lookout_standing(sim, character, start.at, start.time_ms, start.time_ms + WARY_MS);
    const struct object *object = objects_get(&sim->objects, threat.object);
    if (!object || !object_patrols(object)) {
        return false;
    }
    int64_t half_width_mm =
        (int64_t)object->obstacle.shape->reach_mm + character->radius_mm + REFUGE_CLEARANCE_MM;
    route_reset(sim, character);
    // A path may run a little above or below the ground, and the next starts on it.
    start.at.y = on_the_floor(sim, character, start.at).y;
    struct point3 ends[REFUGE_DIRECTIONS];
    cast_rays(sim, character, start.at, bearing_of(object, threat.time_ms),
              half_width_mm * REFUGE_QUARTERS[COUNT_OF(REFUGE_QUARTERS) - 1] / 4, ends);
    // A move must gain something, or one who is cornered would never stop shuffling.
    struct refuge best = {start.at, threat.time_ms + SETTLE_MS, 0};
    for (size_t i = 0; i < COUNT_OF(REFUGE_QUARTERS) && best.safe_until_ms != NEVER_MS; i++) {
        int64_t wanted_mm = half_width_mm * REFUGE_QUARTERS[i] / 4;
        for (int j = 0; j < REFUGE_DIRECTIONS; j++) {
            int64_t free_mm = plan_distance_mm(start.at, ends[j]);
            struct point3 at = free_mm <= wanted_mm
                                   ? ends[j]
                                   : point3_between(start.at, ends[j], wanted_mm, free_mm);
            try_refuge(sim, character, start, at, walk, &best);
        }
        if (workload_is_spent(&sim->workload) && !point3_equal(best.at, start.at)) {
            break;
        }
    }
    if (point3_equal(best.at, start.at)) {
        return false;
    }
    set_straight(sim, walk, character, start, on_the_floor(sim, character, best.at));
    return true;
}
