#include "sim/movement/patrol_avoidance.h"

#include "sim/movement/heading.h"

enum {
    // How far ahead a plan looks for patrols, and for the one that was last in the way. A fresh
    // walk must never be due for a replan already.
    NEAR_MS = LONGEST_LEAD_MS + 300,
    FAR_MS = 10 * 1000,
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

struct contact avoidance_conflict(struct sim *sim, const struct character *character,
                                  const struct path *path)
{
    int64_t start_ms = path->motion.start_ms;
    int64_t settled_ms = motion_end_ms(&path->motion) + SETTLE_MS;
    struct contact contact =
        predict_on_path(sim, character, path, start_ms, min_i64(start_ms + NEAR_MS, settled_ms));
    const struct object *last = objects_get(&sim->objects, character->last_patrol);
    if (contact.time_ms == NEVER_MS && last && object_patrols(last)) {
        contact.object = character->last_patrol;
        contact.time_ms = predict_contact_ms(sim, character, path, contact.object, start_ms,
                                             min_i64(start_ms + FAR_MS, settled_ms));
    }
    return contact;
}

// A dodge must not lead into another patrol soon after, where there may be no way out.
static struct contact dodge_conflict(struct sim *sim, const struct character *character,
                                     const struct path *path)
{
    int64_t start_ms = path->motion.start_ms;
    return predict_on_path(sim, character, path, start_ms,
                           min_i64(start_ms + FAR_MS, motion_end_ms(&path->motion) + SETTLE_MS));
}

static bool gets_as_far(const struct path *detour, const struct path *route)
{
    return route->status == STATUS_REACHED ? detour->status == STATUS_REACHED
                                           : point3_equal(path_end(detour), path_end(route));
}

// Plans round what each patrol sweeps about the time at which it would be met.
static bool find_detour(struct sim *sim, const struct character *character,
                        const struct path *route, struct contact contact, struct route *detour)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    struct planning planning = planning_for_character(sim, character);
    for (int round = 0; round < DETOUR_ROUNDS && contact.time_ms != NEVER_MS &&
                        object_patrols(objects_get(&sim->objects, contact.object));
         round++) {
        planning_add_sweep(&planning, contact.object,
                           max_i64(start.time_ms, contact.time_ms - SWEEP_BEFORE_MS),
                           contact.time_ms + SWEEP_AFTER_MS);
        if (!route_find(&planning, character, start, detour) ||
            !gets_as_far(&detour->path, route)) {
            break;
        }
        contact = dodge_conflict(sim, character, &detour->path);
    }
    planning_finish(&planning);
    return contact.time_ms == NEVER_MS;
}

// Delays the path by as little as clears it, and by no more than `longest_ms`.
static bool find_wait(struct sim *sim, const struct character *character, int64_t longest_ms,
                      struct path *path)
{
    int64_t from_ms = path->motion.start_ms;
    int64_t last_ms = from_ms + longest_ms;
    struct contact run_over =
        predict_standing(sim, character, path->motion.points.items[0], from_ms, last_ms);
    last_ms = min_i64(last_ms, run_over.time_ms - 1);
    for (int64_t go_ms = from_ms + WAIT_STEP_MS;
         go_ms <= last_ms && !workload_is_spent(&sim->workload); go_ms += WAIT_STEP_MS) {
        path->motion.start_ms = go_ms;
        if (dodge_conflict(sim, character, path).time_ms == NEVER_MS) {
            return true;
        }
    }
    return false;
}

bool avoidance_pass(struct sim *sim, const struct character *character, const struct path *route,
                    struct path *passage)
{
    path_copy(passage, route);
    struct contact contact = avoidance_conflict(sim, character, route);
    if (contact.time_ms == NEVER_MS) {
        return true;
    }
    struct route detour = {0};
    bool has_detour = find_detour(sim, character, route, contact, &detour);
    int64_t longest_ms = LONGEST_WAIT_MS;
    if (has_detour) {
        int64_t lost_ms = motion_end_ms(&detour.path.motion) - motion_end_ms(&route->motion);
        longest_ms = min_i64(lost_ms - WAIT_PENALTY_MS, longest_ms);
    }
    bool waits = find_wait(sim, character, longest_ms, passage);
    if (has_detour && !waits) {
        path_copy(passage, &detour.path);
    }
    path_finish(&detour.path);
    return has_detour || waits;
}

bool avoidance_is_single(struct sim *sim, const struct character *character,
                         const struct path *route)
{
    index_array patrols = predict_list_patrols(sim, character, route);
    bool is_single = patrols.count == 1;
    ARRAY_FREE(patrols);
    return is_single;
}

// The way that a patrol is going at a time.
static struct point2 bearing_of(const struct object *object, int64_t time_ms)
{
    struct motion_leg leg = motion_leg_at(&object->patrol, time_ms * US_PER_MS);
    struct point2 bearing = point2_sub(xz_of(leg.to), xz_of(leg.from));
    return bearing.x != 0 || bearing.z != 0 ? bearing : (struct point2){1, 0};
}

// Returns the free point that a rounded one stands for, or the point itself if there is none.
static struct point3 snap(const struct planning *planning, struct point3 point)
{
    struct nav_agent agent = planning_agent(planning);
    struct point3 snapped;
    return nav_nearest(planning->sim->nav, &agent, point, CONTACT_SLACK_MM, &snapped) ? snapped
                                                                                      : point;
}

// Finds how far the character can walk in each direction. The first direction is the patrol's own,
// which leads along a corridor that it fills.
static void cast_rays(const struct planning *planning, struct point3 from, struct point2 bearing,
                      int64_t length_mm, struct point3 *ends)
{
    struct sim *sim = planning->sim;
    struct nav_agent agent = planning_agent(planning);
    struct point3 free_point = snap(planning, from);
    workload_add(&sim->workload, WORK_CAST, REFUGE_DIRECTIONS);
    struct point2 first = heading_scale(bearing, COORDINATE_LIMIT_MM);
    for (int i = 0; i < REFUGE_DIRECTIONS; i++) {
        struct point2 heading = point2_rotate(first, i * (FULL_TURN_MDEG / REFUGE_DIRECTIONS));
        struct nav_hit hit = nav_cast_leg(sim->nav, &agent, free_point,
                                          heading_step(xz_of(from), heading, length_mm));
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

// Sets a path that is straight in plan, and follows the ground.
static void set_straight(const struct planning *planning, const struct character *character,
                         struct start start, struct point3 to, struct path *path)
{
    struct nav_agent agent = planning_agent(planning);
    point3_array points = {0};
    ARRAY_PUSH(points, start.at);
    nav_follow_ground(planning->sim->nav, &agent, start.at, to, &points);
    workload_add(&planning->sim->workload, WORK_CAST, 1);
    path_set(path,
             (struct motion_spec){start.time_ms, character->speed_mm_s, points.items, points.count},
             NULL);
    ARRAY_FREE(points);
}

static void try_refuge(const struct planning *planning, const struct character *character,
                       struct start start, struct point3 at, struct path *path, struct refuge *best)
{
    if (point2_equal(xz_of(at), xz_of(start.at))) {
        return;
    }
    set_straight(planning, character, start, at, path);
    int64_t enough_ms = start.time_ms + REFUGE_SAFE_MS;
    struct contact contact =
        predict_on_path(planning->sim, character, path, start.time_ms, enough_ms);
    bool has_goal = character->intent == INTENT_GO || character->intent == INTENT_FOLLOW;
    struct refuge refuge = {
        .at = path_end(path),
        .safe_until_ms = contact.time_ms,
        .remoteness = distance_squared(xz_of(at), xz_of(has_goal ? character->goal : start.at)),
    };
    if (refuge.safe_until_ms > best->safe_until_ms ||
        (refuge.safe_until_ms == best->safe_until_ms && refuge.remoteness < best->remoteness)) {
        *best = refuge;
    }
}

bool avoidance_step_aside(struct sim *sim, const struct character *character, struct start start,
                          struct path *path)
{
    struct contact threat =
        predict_standing(sim, character, start.at, start.time_ms, start.time_ms + FAR_MS);
    const struct object *object = objects_get(&sim->objects, threat.object);
    if (!object || !object_patrols(object)) {
        return false;
    }
    int64_t half_width_mm = (int64_t)object->obstacle.shape->reach_mm +
                            character->replicated.radius_mm + REFUGE_CLEARANCE_MM;
    struct planning planning = planning_for_character(sim, character);
    // A path may run a little above or below the ground, and the next starts on it.
    start.at.y = snap(&planning, start.at).y;
    struct point3 ends[REFUGE_DIRECTIONS];
    cast_rays(&planning, start.at, bearing_of(object, threat.time_ms),
              half_width_mm * REFUGE_QUARTERS[COUNT_OF(REFUGE_QUARTERS) - 1] / 4, ends);
    // A move must gain something, or a character that is cornered would never stop shuffling.
    struct refuge best = {start.at, threat.time_ms + SETTLE_MS, 0};
    for (size_t i = 0; i < COUNT_OF(REFUGE_QUARTERS) && best.safe_until_ms != NEVER_MS; i++) {
        int64_t wanted_mm = half_width_mm * REFUGE_QUARTERS[i] / 4;
        for (int j = 0; j < REFUGE_DIRECTIONS; j++) {
            int64_t free_mm = xz_distance_mm(start.at, ends[j]);
            struct point3 at = free_mm <= wanted_mm
                                   ? ends[j]
                                   : point3_between(start.at, ends[j], wanted_mm, free_mm);
            try_refuge(&planning, character, start, at, path, &best);
        }
        if (workload_is_spent(&sim->workload) && !point3_equal(best.at, start.at)) {
            break;
        }
    }
    bool steps_aside = !point3_equal(best.at, start.at);
    if (steps_aside) {
        set_straight(&planning, character, start, snap(&planning, best.at), path);
    }
    planning_finish(&planning);
    return steps_aside;
}
