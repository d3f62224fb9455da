#include "sim/movement/crossing.h"

#include "shared/base/random.h"
#include "sim/movement/patrol_avoidance.h"

enum {
    // Getting nearer to the goal by less than this is no progress.
    PROGRESS_MM = 1000,
    SETBACK_LIMIT = 2,
    // The attempts come in rounds, which begin with the two routes that are always the same.
    ATTEMPT_PLAIN = 1,
    ATTEMPT_LOOPS = 2,
    ROUND_ATTEMPTS = 32,
    // One in so many of the others looks for a refuge, at most this far from the plain route.
    REFUGE_INTERVAL = 3,
    REFUGE_RANGE_MM = 20 * 1000,
    // The pause between attempts doubles with each round, and so does how near to the trip a patrol
    // must come to be taken into account.
    FIRST_PAUSE_MS = 20,
    FIRST_NEAR_MM = 100 * 1000,
    DOUBLINGS = 6,
    // The later time is drawn from this span, and each patrol's sweep from then on from the next.
    LATEST_MS = 30 * 1000,
    LONGEST_SWEEP_MS = 1000,
    // Two routes that end this near to each other get equally far.
    SAME_END_MM = 50,
    // Patrols that lie farther along the route are left for a later plan.
    SPAN_MS = 40 * 1000,
};

static int64_t goal_distance_mm(const struct character *character, struct point3 point)
{
    return xz_distance_mm(point, character->goal);
}

// Returns false unless the point is nearer to the goal than the character has been.
static bool note_progress(struct character *character, struct point3 point)
{
    struct crossing *crossing = &character->crossing;
    int64_t left_mm = goal_distance_mm(character, point) + 1;
    if (crossing->nearest_mm != 0 && left_mm + PROGRESS_MM > crossing->nearest_mm) {
        return false;
    }
    crossing->nearest_mm = left_mm;
    return true;
}

void crossing_note_conflict(struct character *character, const struct path *route)
{
    struct crossing *crossing = &character->crossing;
    if (!note_progress(character, route->motion.points.items[0]) &&
        ++crossing->setbacks >= SETBACK_LIMIT) {
        crossing->setbacks = 0;
        crossing->attempt = ATTEMPT_PLAIN;
    }
}

static int32_t doubled(const struct character *character, int32_t first)
{
    return first << min_i64(character->crossing.attempt / ROUND_ATTEMPTS, DOUBLINGS);
}

// The caller frees the result.
static index_array find_patrols(struct sim *sim, const struct character *character,
                                struct point3 from)
{
    struct bounds trip = bounds_of(xz_of(from), xz_of(character->goal));
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED, (int64_t)sim->object_index.patrols.count);
    return object_index_find_patrols(sim, bounds_grown(trip, doubled(character, FIRST_NEAR_MM)),
                                     character->replicated.filter);
}

// A loop that lies over the goal is left out, since no route could keep off it.
static void add_loops(struct planning *planning, const struct character *character,
                      struct point3 from)
{
    struct sim *sim = planning->sim;
    struct point3 goal = character->goal;
    goal.y = goal.y == POINT_TOPMOST ? from.y : goal.y;
    struct path standing = {0};
    path_set(&standing, (struct motion_spec){sim->now_ms, 1, &goal, 1}, NULL);
    index_array patrols = find_patrols(sim, character, from);
    for (size_t i = 0; i < patrols.count; i++) {
        if (predict_contact_ms(sim, character, &standing, patrols.items[i], sim->now_ms,
                               NEVER_MS) == NEVER_MS) {
            planning_add_loop(planning, patrols.items[i]);
        }
    }
    ARRAY_FREE(patrols);
    path_finish(&standing);
}

// Each patrol is placed where it will be when the character, setting out later, gets to it.
static void add_later_poses(struct planning *planning, const struct character *character,
                            struct point3 from)
{
    struct sim *sim = planning->sim;
    uint64_t random = (uint64_t)character->crossing.attempt;
    int64_t set_out_ms = sim->now_ms + random_between(&random, 0, LATEST_MS);
    int64_t sweep_ms = random_between(&random, 0, LONGEST_SWEEP_MS);
    // The way is seldom straight, and there may be waits on it.
    int64_t slowness = random_between(&random, 1, 3);
    index_array patrols = find_patrols(sim, character, from);
    workload_add(&sim->workload, WORK_CONTACT_TEST, (int64_t)patrols.count);
    for (size_t i = 0; i < patrols.count; i++) {
        const struct motion *patrol = &objects_get(&sim->objects, patrols.items[i])->patrol;
        int64_t away_mm = xz_distance_mm(from, motion_position(patrol, set_out_ms));
        int64_t meet_ms =
            set_out_ms + slowness * away_mm * MS_PER_S / pace_of(sim->nav, character).speed_mm_s;
        planning_add_sweep(planning, patrols.items[i], meet_ms, meet_ms + sweep_ms);
    }
    ARRAY_FREE(patrols);
}

static bool is_plain(const struct character *character)
{
    return !crossing_is_stuck(character) ||
           character->crossing.attempt % ROUND_ATTEMPTS == ATTEMPT_PLAIN;
}

static bool seeks_refuge(const struct character *character)
{
    return !is_plain(character) &&
           character->crossing.attempt % ROUND_ATTEMPTS % REFUGE_INTERVAL == 0;
}

void crossing_add_obstacles(struct planning *planning, const struct character *character)
{
    if (is_plain(character) || seeks_refuge(character)) {
        return;
    }
    struct point3 from = path_queue_position(&character->paths, planning->sim->now_ms);
    if (character->crossing.attempt % ROUND_ATTEMPTS == ATTEMPT_LOOPS) {
        add_loops(planning, character, from);
    } else {
        add_later_poses(planning, character, from);
    }
}

// Does a route get as far as the plain one?
static bool is_whole(const struct character *character, const struct path *route)
{
    int64_t shortfall_mm = character->crossing.shortfall_mm;
    return route->status == STATUS_REACHED ||
           (shortfall_mm > 0 &&
            goal_distance_mm(character, path_end(route)) <= shortfall_mm + SAME_END_MM);
}

// Replaces `travel` with the waits along a route, if they lead past all its patrols. With
// `may_stop`, a safe place that is nearer to the goal than the character has been will do.
static bool find_waits(struct sim *sim, const struct character *character,
                       struct travel_request request, bool may_stop, struct travel *travel)
{
    request.patrol_span_ms = SPAN_MS;
    struct travel found = travel_find(sim, character, request);
    const path_queue *stages = &found.itinerary.stages;
    bool passes = stages->count > 0 &&
                  ((found.result == TRAVEL_CLEAR && !request.is_detour) ||
                   (may_stop && goal_distance_mm(character, path_end(&ARRAY_LAST(*stages))) <
                                    character->crossing.nearest_mm - PROGRESS_MM));
    travel_finish(passes ? travel : &found);
    if (passes) {
        *travel = found;
    }
    return passes;
}

// Plans round all loops, and takes that if waiting on the plain route is not clearly quicker.
static bool find_quickest(struct sim *sim, const struct character *character,
                          const struct path *route, struct travel *travel)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    struct route detour = {0};
    struct planning planning = planning_for_character(sim, character);
    add_loops(&planning, character, start.at);
    bool goes_round =
        route_find(&planning, character, start, &detour) && is_whole(character, &detour.path);
    planning_finish(&planning);
    struct travel_request plain = {route, .longest_wait_ms = TRAVEL_LONGEST_WAIT_MS};
    struct travel_request round = {&detour.path, .longest_wait_ms = TRAVEL_LONGEST_WAIT_MS};
    int64_t saved_ms = goes_round ? motion_end_ms(&detour.path.motion) -
                                        motion_end_ms(&route->motion) - WAIT_PENALTY_MS
                                  : TRAVEL_LONGEST_WAIT_MS;
    plain.longest_wait_ms = clamp_i64(saved_ms, 0, TRAVEL_LONGEST_WAIT_MS);
    bool passes = find_waits(sim, character, plain, !goes_round, travel);
    if (!passes && goes_round) {
        workload_renew_allowance(&sim->workload);
        passes = find_waits(sim, character, round, true, travel);
    }
    path_finish(&detour.path);
    return passes;
}

// Draws a point of the plain route, and looks for a way to the nearest ground that no patrol comes
// to.
static bool find_refuge(struct sim *sim, const struct character *character,
                        const struct path *route, struct travel *travel)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    int64_t end_ms = motion_end_ms(&route->motion);
    int64_t contact_ms = predict_on_path(sim, character, route, start.time_ms, end_ms).time_ms;
    uint64_t random = (uint64_t)character->crossing.attempt;
    // Most draws fall near the start, where a refuge is the easiest to reach.
    int64_t last_ms = random_between(&random, min_i64(contact_ms, end_ms), end_ms);
    struct nav_request request = {
        .from = motion_position(&route->motion, random_between(&random, start.time_ms, last_ms)),
        .kind = NAV_FIND_NEAREST,
        .range_mm = REFUGE_RANGE_MM,
    };
    struct planning off_lanes = planning_for_character(sim, character);
    struct planning planning = planning_for_character(sim, character);
    struct route detour = {0};
    add_loops(&off_lanes, character, start.at);
    bool found =
        planning_run(&off_lanes, request) && off_lanes.answer.status == NAV_REACHED &&
        planning_run(&planning, (struct nav_request){.from = start.at,
                                                     .to = off_lanes.answer.points.items[0]});
    if (found) {
        route_adopt(sim, character, &planning.answer, start, &detour);
        struct travel_request waits = {&detour.path, .longest_wait_ms = TRAVEL_LONGEST_WAIT_MS,
                                       .is_detour = true};
        found = find_waits(sim, character, waits, true, travel);
    }
    planning_finish(&off_lanes);
    planning_finish(&planning);
    path_finish(&detour.path);
    return found;
}

// A character that a patrol has driven back has lost the ground that it had gained.
static void note_safe_start(struct sim *sim, struct character *character, const struct path *route)
{
    struct point3 at = route->motion.points.items[0];
    if (predict_standing(sim, character, at, route->motion.start_ms, NEVER_MS).time_ms ==
        NEVER_MS) {
        character->crossing.nearest_mm = goal_distance_mm(character, at) + 1;
    }
}

bool crossing_find(struct sim *sim, struct character *character, const struct path *route,
                   struct travel *travel)
{
    const path_queue *stages = &travel->itinerary.stages;
    struct crossing *crossing = &character->crossing;
    bool found = false;
    if (crossing_is_stuck(character)) {
        note_safe_start(sim, character, route);
    }
    if (seeks_refuge(character)) {
        found = find_refuge(sim, character, route, travel);
    } else if (is_plain(character)) {
        crossing->shortfall_mm =
            route->status == STATUS_REACHED ? 0 : goal_distance_mm(character, path_end(route)) + 1;
        found = find_quickest(sim, character, route, travel);
    } else {
        struct travel_request request = {route, .longest_wait_ms = TRAVEL_LONGEST_WAIT_MS,
                                         .is_detour = !is_whole(character, route)};
        found = find_waits(sim, character, request, true, travel);
    }
    if (found && ARRAY_LAST(*stages).interim) {
        note_progress(character, path_end(&ARRAY_LAST(*stages)));
    }
    if (found && (crossing_is_stuck(character) || ARRAY_LAST(*stages).interim)) {
        crossing->attempt = ATTEMPT_PLAIN;
    }
    return found;
}

int64_t crossing_next_attempt_ms(const struct sim *sim, struct character *character)
{
    int32_t *attempt = &character->crossing.attempt;
    *attempt = *attempt == 0 || *attempt == INT32_MAX ? ATTEMPT_LOOPS : *attempt + 1;
    return sim->now_ms + doubled(character, FIRST_PAUSE_MS);
}
