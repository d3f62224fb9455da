#include "sim/movement/travel.h"

#include "sim/movement/contact_prediction.h"
#include "sim/traffic/line.h"
#include "sim/traffic/plugs.h"
#include "sim/traffic/precedence.h"
#include "sim/traffic/settling.h"
#include "sim/traffic/smooth.h"
#include "sim/traffic/swerve.h"

enum {
    // Attempts take turns with longer and shorter steps, since either may miss a gap.
    WEAVE_STEP_MM = 1400,
    LINE_STEP_MM = 800,
    FINE_STEP_MM = 560,
    SHORT_STEP_MM = 400,
    STEP_LIMIT = 400,
    STEERING_STEP_LIMIT = 80,
    PATROL_STEP_LIMIT = 4000,
    STEERING_WAIT_MS = 1000,
    FEW_SWERVE_ATTEMPTS = 3,
    // A hasty search is short, and soon content with a small gain, until so many have failed.
    HASTY_FAILURES = 10,
    HASTY_STEP_MM = 1000,
    HASTY_STEP_LIMIT = 90,
    HASTY_WAIT_MS = 1500,
    HASTY_RELENT_MM = 300,
    HASTY_GAIN_MM = 2000,
    // A character that has been held this long searches harder, and asks aside those who wait too.
    PATIENCE_MS = 700,
    // One that cannot get through a narrow place waits this far short of it.
    HOLD_BACK_MM = 3000,
    // One that loses this long there is in a queue.
    QUEUED_US = 1500 * 1000,
    // A rim that is this much beyond the horizon is not looked at yet.
    RIM_RANGE_MM = 24 * 1000,
    // With each failure, a character accepts a place this much farther from its taken goal.
    SETTLE_SPARE_MM = 150,
    // After so many it settles where it stands.
    SETTLE_FAILURES = 16,
    // Patrols that come this near to the route are heeded. None may come to a stand for the time.
    PATROL_RANGE_MM = 16 * 1000,
    SAFE_US = 5 * 1000 * 1000,
    // Where the lanes of two patrols are near each other, a gap is looked for this often.
    GAP_SAMPLE_MM = 40,
    // After so many failures, a character looks for a plug, and no longer keeps away from jams.
    PLUG_FAILURES = 2,
    SHUNNING_FAILURES = 6,
    SPARING_FAILURES = 4,
    // Once in so many failures, the two searches swap their order.
    SWAP_INTERVAL = 5,
    // A character waits this far from its goal for someone who stands there to move on.
    STOP_SHORT_MM = 1600,
    FOLLOWER_SPARE_MM = 300,
};

struct journey {
    struct traveller traveller;
    struct travel_request request;
    trajectory route;
    struct horizon horizon;
    struct task task;
    struct weave_options options;
    // The route has been changed to end beside a goal that is taken.
    bool settles;
    // Someone who will move on stands at the route's end, so the way ends before that for now.
    bool stops_short;
};

void travel_finish(struct travel *travel)
{
    path_queue_finish(&travel->itinerary.stages);
    ARRAY_FREE(travel->plugs);
}

static bool is_steering(const struct journey *journey)
{
    return journey->traveller.character->intent == INTENT_STEER;
}

// Adds a waypoint in each narrow gap between two patrols' lanes, so that a search can wait there.
static void mark_gaps(struct journey *journey)
{
    struct traveller *traveller = &journey->traveller;
    trajectory *route = &journey->route;
    int64_t step_us = max_i64(traveller_time_us(traveller, GAP_SAMPLE_MM), 1);
    int64_t gap_us = FOREVER_US;
    for (int64_t time_us = route->items[0].time_us + step_us;
         traveller->patrols.count > 1 && time_us < journey->horizon.time_us &&
         workload_has_share(&traveller->sim->workload, 1, 3);
         time_us += step_us) {
        struct timed_point point = trajectory_at(route, time_us);
        bool is_gap = traveller_count_patrols(traveller, bounds_around(xz_of(point.at), 0)) > 1 &&
                      traveller_patrol_standing_us(traveller, point) == FOREVER_US;
        if (!is_gap && gap_us != FOREVER_US) {
            struct timed_point middle = trajectory_at(route, (gap_us + time_us - step_us) / 2);
            size_t next = trajectory_next(route, middle.time_us);
            ARRAY_INSERT(*route, next, middle);
        }
        gap_us = is_gap ? min_i64(gap_us, time_us) : FOREVER_US;
    }
}

static void watch_patrols(struct journey *journey)
{
    const trajectory *route = &journey->route;
    struct bounds ground =
        bounds_around(xz_of(trajectory_at(route, journey->horizon.time_us).at), 0);
    for (size_t i = 0; i < trajectory_next(route, journey->horizon.time_us); i++) {
        ground = bounds_include(ground, xz_of(route->items[i].at));
    }
    traveller_watch_patrols(&journey->traveller, bounds_grown(ground, PATROL_RANGE_MM));
}

static void set_horizon(struct journey *journey)
{
    struct traveller *traveller = &journey->traveller;
    int64_t start_us = journey->route.items[0].time_us;
    journey->horizon = (struct horizon){start_us, .narrow_us = FOREVER_US};
    if (traveller->is_solid && traveller->passes_through) {
        settling_short(traveller, &journey->route);
    }
    if (traveller->is_solid) {
        int64_t range_us = traveller_scaled_us(traveller, RIM_RANGE_MM);
        journey->horizon = horizon_find(traveller, &journey->route, start_us);
        journey->settles = !is_steering(journey) &&
                           settling_at_rim(traveller, &journey->route,
                                           journey->horizon.time_us - start_us + range_us / 4,
                                           traveller->character->intent == INTENT_GO &&
                                               !traveller->passes_through);
    }
    if (journey->settles) {
        journey->horizon.time_us = trajectory_end_us(&journey->route);
    }
    int64_t span_us = start_us + journey->request.patrol_span_ms * US_PER_MS;
    journey->horizon.time_us =
        min_i64(max_i64(journey->horizon.time_us, span_us), trajectory_end_us(&journey->route));
}

static void set_task(struct journey *journey)
{
    const struct traveller *traveller = &journey->traveller;
    const struct crowding *crowding = &traveller->character->crowding;
    int64_t end_us = trajectory_end_us(&journey->route);
    bool is_stalled = crowding->stalled_ms != NEVER_MS &&
                      traveller->sim->now_ms - crowding->stalled_ms >= PATIENCE_MS;
    struct task *task = &journey->task;
    *task = (struct task){
        .route = &journey->route,
        .stop_us = end_us - journey->horizon.time_us,
        .asking = {.asks_idle = traveller->is_solid, .asks_waiting = is_stalled},
        .step_limit = is_stalled ? STEP_LIMIT << min_i64(crowding->failures / 2, 2) : STEP_LIMIT,
        .is_narrow = journey->horizon.narrow_us < journey->horizon.time_us,
    };
    journey->options = (struct weave_options){WEAVE_FREELY, TRAVEL_LONGEST_WAIT_MS * US_PER_MS,
                                              SAFE_US, SETTLE_MS * US_PER_MS};
    task->shuns_jams = crowding->failures < SHUNNING_FAILURES && !task->is_narrow &&
                       task->stop_us > 0 && !is_steering(journey) &&
                       journey->request.patrol_span_ms == 0;
    if (journey->settles && !(task->is_narrow && crowding->failures >= SPARING_FAILURES)) {
        // Those who have settled round the goal make room only if they block a narrow place.
        struct point3 goal = path_end(journey->request.route);
        task->asking.spared = xz_of(goal);
        task->asking.spared_mm = xz_distance_mm(goal, ARRAY_LAST(journey->route).at) +
                                 traveller_scaled_mm(traveller, HOLD_BACK_MM);
    }
    if (journey->horizon.is_hasty && crowding->failures < HASTY_FAILURES) {
        task->asking.asks_waiting = false;
        task->shuns_jams = true;
        journey->options.longest_wait_us = HASTY_WAIT_MS * US_PER_MS;
        task->step_limit = HASTY_STEP_LIMIT;
        task->relent_us = traveller_scaled_us(traveller, HASTY_RELENT_MM);
        task->least_gain_us = traveller_scaled_us(traveller, HASTY_GAIN_MM);
    }
    if (is_steering(journey)) {
        task->step_limit = STEERING_STEP_LIMIT;
        journey->options.style = WEAVE_FORWARDS;
        journey->options.longest_wait_us = STEERING_WAIT_MS * US_PER_MS;
    } else if (task->is_narrow && journey->request.patrol_span_ms == 0) {
        task->hold_us = min_i64(end_us - journey->route.items[0].time_us,
                                end_us - journey->horizon.narrow_us +
                                    traveller_scaled_us(traveller, HOLD_BACK_MM));
    }
    if (journey->request.patrol_span_ms > 0) {
        task->step_limit = PATROL_STEP_LIMIT;
        task->relent_us = 0;
        journey->options.style = WEAVE_FREELY;
        journey->options.longest_wait_us = journey->request.longest_wait_ms * US_PER_MS;
        journey->options.safe_us = FOREVER_US;
        journey->options.safe_at_end_us =
            journey->request.is_detour ? FOREVER_US : SETTLE_MS * US_PER_MS;
    }
}

static bool is_odd_attempt(const struct journey *journey)
{
    return journey->traveller.character->crowding.failures % 2 != 0;
}

static void weave(struct journey *journey, struct finding *finding)
{
    struct task task = journey->task;
    int64_t step_mm = is_odd_attempt(journey) ? LINE_STEP_MM : WEAVE_STEP_MM;
    step_mm = journey->horizon.is_hasty ? min_i64(step_mm, HASTY_STEP_MM) : step_mm;
    task.step_mm =
        traveller_scaled_mm(&journey->traveller, is_steering(journey) ? FINE_STEP_MM : step_mm);
    yielding_weave(&journey->traveller, task, journey->options, journey->route.items[0], finding);
}

// Finds a line round everyone's stand, and has those on it step aside.
static void find_line(struct journey *journey, struct timed_point from, struct finding *line)
{
    struct traveller *traveller = &journey->traveller;
    struct task task = journey->task;
    task.step_mm =
        traveller_scaled_mm(traveller, is_odd_attempt(journey) ? FINE_STEP_MM : LINE_STEP_MM);
    line_find(traveller, &task, from, line);
    if (line->blockers.count > 0 && !(line->is_complete && yielding_ask(traveller, &task, line))) {
        task.asking = (struct asking){0};
        line_find(traveller, &task, from, line);
    }
}

// Chooses the waits along the route, or along a line that takes its place.
static void wait_in_line(struct journey *journey, const trajectory *line, int64_t line_left_us,
                         struct finding *finding)
{
    bool passes_patrols = journey->request.patrol_span_ms > 0;
    struct task task = {
        .route = line,
        .stop_us = line == &journey->route ? journey->task.stop_us : 0,
        .hold_us = max_i64(journey->task.hold_us - line_left_us, 0),
        .step_mm =
            traveller_scaled_mm(&journey->traveller, passes_patrols ? SHORT_STEP_MM : LINE_STEP_MM),
        .step_limit = 2 * journey->task.step_limit,
    };
    struct weave_options options = journey->options;
    options.style = WEAVE_IN_LINE;
    options.safe_at_end_us = line_left_us == 0 ? options.safe_at_end_us : options.safe_us;
    weave_find(&journey->traveller, &task, options, line->items[0], finding);
}

static void queue_from(struct journey *journey, struct timed_point from, struct finding *finding)
{
    struct finding line = {0};
    find_line(journey, from, &line);
    wait_in_line(journey, &line.way, line.left_us, finding);
    finding->is_complete = finding->is_complete && line.is_complete;
    finding->left_us += line.left_us;
    finding->corner = line.corner;
    finding->is_on_route = line.is_on_route;
    finding_finish(&line);
}

static void queue(struct journey *journey, struct finding *finding)
{
    struct traveller *traveller = &journey->traveller;
    struct timed_point from = journey->route.items[0];
    queue_from(journey, from, finding);
    if (finding->is_complete || !traveller_meet_standing(traveller, from, GAP_KEPT).with) {
        return;
    }
    // Others will cross the start, so the character first moves to where it can wait.
    struct finding aside = {0};
    yielding_find_stand(traveller, from, &aside);
    if (aside.is_complete) {
        queue_from(journey, ARRAY_LAST(aside.way), finding);
        if (finding->way.count > 0) {
            trajectory_join(&aside.way, finding->way.items, finding->way.count);
        }
        trajectory whole = aside.way;
        aside.way = finding->way;
        finding->way = whole;
    }
    finding_finish(&aside);
}

// Does anyone's stand lie on the route?
static bool has_stand_in_way(struct journey *journey)
{
    struct encounter met = {journey->route.items[0].time_us, NULL};
    do {
        int64_t from_us = met.with ? met.with->stride.end_us : met.time_us;
        met = traveller_meet(&journey->traveller, &journey->route, from_us,
                             journey->horizon.time_us, GAP_PLANNED);
    } while (met.with && !reservation_is_stand(met.with));
    return met.with != NULL;
}

// Tries a second search, and keeps the better of the two.
static void search_again(struct journey *journey, struct finding *finding,
                         void (*search)(struct journey *journey, struct finding *finding))
{
    struct finding other = {0};
    search(journey, &other);
    // The second may have asked someone into the way of the first.
    bool is_stale =
        finding->way.count == 0 ||
        traveller_meet(&journey->traveller, &finding->way, 0, FOREVER_US, GAP_KEPT).with;
    if (other.is_complete || is_stale) {
        struct finding old = *finding;
        *finding = other;
        other = old;
    }
    finding_finish(&other);
}

static void search(struct journey *journey, struct finding *finding)
{
    // The first search may use up the whole allowance, so now and then the other one goes first.
    int32_t failures = journey->traveller.character->crowding.failures;
    bool swaps = journey->task.asking.asks_waiting && failures % SWAP_INTERVAL == SWAP_INTERVAL - 1;
    bool queues = journey->task.is_narrow != swaps && !is_steering(journey);
    if (journey->request.patrol_span_ms > 0 && journey->request.may_weave) {
        weave(journey, finding);
    } else if (journey->request.patrol_span_ms > 0) {
        mark_gaps(journey);
        wait_in_line(journey, &journey->route, 0, finding);
        if (!finding->is_complete && has_stand_in_way(journey)) {
            search_again(journey, finding, queue);
        }
    } else {
        (queues ? queue : weave)(journey, finding);
        if (!finding->is_complete && !is_steering(journey) &&
            (queues || journey->task.asking.asks_waiting)) {
            search_again(journey, finding, queues ? weave : queue);
        }
    }
}

// How much of the route is left from a point beside it.
static int64_t left_from_us(const struct journey *journey, struct point3 at)
{
    const trajectory *route = &journey->route;
    int32_t speed_mm_s = journey->traveller.pace.speed_mm_s;
    int64_t nearest_squared = INT64_MAX;
    int64_t left_us = 0;
    for (size_t i = 1; i < route->count && route->items[i - 1].time_us <= journey->horizon.time_us;
         i++) {
        const struct timed_point *to = &route->items[i];
        int64_t squared = distance3_squared(segment3_nearest(to[-1].at, to->at, at), at);
        if (squared <= nearest_squared) {
            nearest_squared = squared;
            left_us = motion_leg_duration_us(at, to->at, speed_mm_s) + trajectory_end_us(route) -
                      to->time_us;
        }
    }
    return left_us;
}

// Makes the itinerary of a way, which is final if it leads to the route's end or near enough.
static bool take_way(struct journey *journey, const trajectory *way, int64_t reserved_us,
                     bool is_final, struct travel *travel)
{
    if (!itinerary_of(&journey->traveller, way, reserved_us, &travel->itinerary)) {
        return false;
    }
    struct path *last = &ARRAY_LAST(travel->itinerary.stages);
    last->interim = !is_final || journey->request.is_detour;
    const struct character *character = journey->traveller.character;
    // A follower need only get within its distance.
    bool falls_short = journey->settles && (character->intent == INTENT_GO ||
                                            distance3_mm(path_end(last), character->goal) >
                                                character->distance_mm + FOLLOWER_SPARE_MM);
    last->status = falls_short ? STATUS_PARTIAL : journey->request.route->status;
    return true;
}

static void take_finding(struct journey *journey, struct finding *finding, struct travel *travel)
{
    struct traveller *traveller = &journey->traveller;
    const struct character *character = traveller->character;
    int64_t spare_us =
        traveller_scaled_us(traveller, SETTLE_SPARE_MM) * character->crowding.failures;
    bool is_near_enough = journey->settles && !finding->is_complete && finding->left_us < spare_us;
    int64_t held_ms = max_i64(character->crowding.reserved_ms, traveller->sim->now_ms);
    travel->gain_mm = (left_from_us(journey, path_queue_position(&character->paths, held_ms)) -
                       finding->left_us) *
                      traveller->pace.speed_mm_s / US_PER_S;
    smooth_trajectory(traveller, &finding->way, FOREVER_US, journey->request.patrol_span_ms == 0);
    int64_t reserved_us = trajectory_end_us(&finding->way);
    finding->is_complete = finding->is_complete && !journey->stops_short;
    bool is_final = is_near_enough ||
                    (finding->is_complete && (finding->left_us == 0 ||
                                              finding_rejoin(finding, traveller, &journey->route)));
    if (take_way(journey, &finding->way, reserved_us, is_final, travel) &&
        (finding->is_complete || is_near_enough)) {
        travel->result = TRAVEL_CLEAR;
    }
    bool is_late = reserved_us > journey->horizon.time_us + QUEUED_US;
    if (journey->task.is_narrow && is_late && travel->result == TRAVEL_CLEAR) {
        struct point3 narrow = trajectory_at(&journey->route, journey->horizon.narrow_us).at;
        travel->queue = bounds_around(xz_of(narrow), traveller_scaled_mm(traveller, HOLD_BACK_MM));
    }
}

// No search could end where someone stands for the time being, so the task ends before that.
// Returns false if it would then lead nowhere, and the character may as well wait where it is.
static bool stop_short_of_stands(struct journey *journey)
{
    struct traveller *traveller = &journey->traveller;
    struct timed_point start = journey->route.items[0];
    struct timed_point end = ARRAY_LAST(journey->route);
    if (journey->task.stop_us > 0 || !spots_is_held(traveller, end.at, journey->task.asking)) {
        return true;
    }
    int64_t short_us = traveller_scaled_us(traveller, STOP_SHORT_MM);
    journey->task.stop_us = short_us;
    journey->stops_short = true;
    return end.time_us - start.time_us > 3 * short_us / 2 || journey->task.asking.asks_waiting ||
           traveller_meet_standing(traveller, start, GAP_KEPT).with;
}

// Returns false unless the route or a few swerves from it will do.
static bool try_swerves(struct journey *journey, bool is_busy, struct travel *travel)
{
    trajectory way = {0};
    journey->traveller.takes_precedence = true;
    int64_t reserved_us = swerve_find(
        &journey->traveller, &journey->route, journey->horizon,
        is_busy || journey->horizon.is_hasty ? FEW_SWERVE_ATTEMPTS : SWERVE_ATTEMPTS, &way);
    if (reserved_us != FOREVER_US && way.count > journey->route.count + 1) {
        smooth_trajectory(&journey->traveller, &way, reserved_us, true);
    }
    if (reserved_us != FOREVER_US && take_way(journey, &way, reserved_us, true, travel)) {
        travel->result = TRAVEL_CLEAR;
        travel->is_plain = way.count == journey->route.count &&
                           trajectory_end_us(&way) == trajectory_end_us(&journey->route);
    }
    journey->traveller.takes_precedence = false;
    ARRAY_FREE(way);
    return travel->result == TRAVEL_CLEAR;
}

// A character that the group round its goal has long kept out takes its own place for the end.
static void settle_in_place(struct journey *journey, struct travel *travel)
{
    struct traveller *traveller = &journey->traveller;
    const struct character *character = traveller->character;
    trajectory way = {0};
    ARRAY_PUSH(way, journey->route.items[0]);
    if (character->intent == INTENT_GO && character->crowding.failures >= SETTLE_FAILURES &&
        character_is_at_rest(character, traveller->sim->now_ms) &&
        !traveller_meet_standing(traveller, way.items[0], GAP_LEAST).with &&
        take_way(journey, &way, way.items[0].time_us, true, travel)) {
        travel->result = TRAVEL_CLEAR;
    }
    ARRAY_FREE(way);
}

static void find_way(struct journey *journey, struct travel *travel)
{
    struct traveller *traveller = &journey->traveller;
    bool passes_patrols = journey->request.patrol_span_ms > 0;
    bool is_busy = workload_is_busy(&traveller->sim->workload, traveller->sim->now_ms);
    if (!passes_patrols && precedence_lets_front_go(traveller, &journey->route)) {
        travel->result = TRAVEL_DEFERS;
        return;
    }
    set_horizon(journey);
    watch_patrols(journey);
    if (!passes_patrols && try_swerves(journey, is_busy, travel)) {
        return;
    }
    if (!passes_patrols && is_busy) {
        travel->result = TRAVEL_BUSY;
        return;
    }
    struct finding finding = {0};
    set_task(journey);
    if (passes_patrols || stop_short_of_stands(journey)) {
        search(journey, &finding);
    }
    if (finding.way.count > 0 &&
        (passes_patrols || !precedence_goes_round_too_soon(traveller, &journey->route, &finding))) {
        take_finding(journey, &finding, travel);
    }
    finding_finish(&finding);
    if (travel->result == TRAVEL_HELD && journey->settles && !passes_patrols) {
        settle_in_place(journey, travel);
    }
    if (travel->result != TRAVEL_HELD || traveller->character->crowding.failures < PLUG_FAILURES ||
        !plugs_find(traveller, &journey->route, journey->horizon, &travel->plugs)) {
        travel->plugs.count = 0;
    }
}

// A route may begin with a step out of an object, which must not be into someone.
static bool starts_clear(struct journey *journey)
{
    struct traveller *traveller = &journey->traveller;
    const path_queue *paths = &traveller->character->paths;
    struct timed_point start = journey->route.items[0];
    return paths->count == 0 ||
           point3_equal(start.at, path_queue_position(paths, start.time_us / US_PER_MS)) ||
           !traveller_is_crowded(traveller, start, 1, GAP_NONE);
}

// For a character that has nobody to mind.
static void take_route(struct pace pace, const struct path *route, struct travel *travel)
{
    trajectory way = {0};
    trajectory_of_path(&way, route);
    pace.speed_mm_s = route->motion.speed_mm_s;
    trajectory_to_paths(&way, &pace, &travel->itinerary.stages);
    ARRAY_LAST(travel->itinerary.stages).status = route->status;
    travel->itinerary.reserved_ms = NEVER_MS;
    travel->result = TRAVEL_CLEAR;
    travel->is_plain = true;
    ARRAY_FREE(way);
}

struct travel travel_find(struct sim *sim, const struct character *character,
                          struct travel_request request)
{
    struct travel travel = {.goal = path_end(request.route), .queue = BOUNDS_EMPTY};
    if (!character_is_solid(sim, character) && request.patrol_span_ms == 0) {
        take_route(pace_of(sim->nav, character), request.route, &travel);
        return travel;
    }
    int64_t before_ns = sim->workload.piece_ns;
    struct planning planning = planning_for_character(sim, character);
    struct journey journey = {traveller_of(sim, character, planning_agent(&planning)),
                              .request = request};
    // A follower's route is slowed to its target's pace.
    journey.traveller.pace.speed_mm_s = request.route->motion.speed_mm_s;
    journey.traveller.is_redirected = request.is_redirected;
    journey.traveller.passes_through = character->intent == INTENT_GO && request.route->interim;
    trajectory_of_path(&journey.route, request.route);
    if (starts_clear(&journey)) {
        find_way(&journey, &travel);
    }
    workload_share_with_timers(&sim->workload, sim->now_ms, sim->workload.piece_ns - before_ns);
    ARRAY_FREE(journey.route);
    traveller_finish(&journey.traveller);
    planning_finish(&planning);
    return travel;
}
