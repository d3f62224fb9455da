// Decides how far a journey plans ahead, and what its searches are asked for.
#include "sim/movement/contact_prediction.h"
#include "sim/movement/journey.h"
#include "sim/traffic/settling.h"

enum {
    STEP_LIMIT = 400,
    STEERING_STEP_LIMIT = 80,
    PATROL_STEP_LIMIT = 4000,
    STEERING_WAIT_MS = 1000,
    // A hasty search is short, and soon content with a small gain, until so many have failed.
    HASTY_FAILURES = 10,
    HASTY_STEP_LIMIT = 90,
    HASTY_WAIT_MS = 1500,
    HASTY_RELENT_MM = 300,
    HASTY_GAIN_MM = 2000,
    // A character that has been held this long searches harder, and asks aside those who wait too.
    PATIENCE_MS = 700,
    // After so many failures, one whose way is narrow also asks those who have yet to reach their
    // stands. In steady traffic, some such stand always blocks the way.
    URGENT_FAILURES = 4,
    // A rim that is this much beyond the horizon is not looked at yet.
    RIM_RANGE_MM = 24 * 1000,
    // Patrols that come this near to the route are heeded. None may come to a stand for the time.
    PATROL_RANGE_MM = 16 * 1000,
    SAFE_US = 5 * 1000 * 1000,
    // After so many failures, a character no longer keeps away from jams.
    SHUNNING_FAILURES = 6,
    // After so many, it asks aside even those who have settled in a narrow place.
    SPARING_FAILURES = 4,
    // A character waits this far from its goal for someone who stands there to move on.
    STOP_SHORT_MM = 1600,
};

void journey_set_horizon(struct journey *journey)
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
        journey->settles = !journey_is_steering(journey) &&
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

void journey_watch_patrols(struct journey *journey)
{
    const trajectory *route = &journey->route;
    struct bounds ground =
        bounds_around(xz_of(trajectory_at(route, journey->horizon.time_us).at), 0);
    for (size_t i = 0; i < trajectory_next(route, journey->horizon.time_us); i++) {
        ground = bounds_include(ground, xz_of(route->items[i].at));
    }
    traveller_watch_patrols(&journey->traveller, bounds_grown(ground, PATROL_RANGE_MM));
}

void journey_set_task(struct journey *journey)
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
    task->asking.asks_coming = is_stalled && crowding->failures >= URGENT_FAILURES &&
                               task->is_narrow && !journey_is_steering(journey) &&
                               journey->request.patrol_span_ms == 0;
    journey->options = (struct weave_options){WEAVE_FREELY, TRAVEL_LONGEST_WAIT_MS * US_PER_MS,
                                              SAFE_US, SETTLE_MS * US_PER_MS};
    task->shuns_jams = crowding->failures < SHUNNING_FAILURES && !task->is_narrow &&
                       task->stop_us > 0 && !journey_is_steering(journey) &&
                       journey->request.patrol_span_ms == 0;
    if (journey->settles && !(task->is_narrow && crowding->failures >= SPARING_FAILURES)) {
        // Those who have settled round the goal make room only if they block a narrow place.
        struct point3 goal = path_end(journey->request.route);
        task->asking.spared = xz_of(goal);
        task->asking.spared_mm = xz_distance_mm(goal, ARRAY_LAST(journey->route).at) +
                                 traveller_scaled_mm(traveller, JOURNEY_HOLD_BACK_MM);
    }
    if (journey->horizon.is_hasty && crowding->failures < HASTY_FAILURES) {
        task->asking.asks_waiting = false;
        task->shuns_jams = true;
        journey->options.longest_wait_us = HASTY_WAIT_MS * US_PER_MS;
        task->step_limit = HASTY_STEP_LIMIT;
        task->relent_us = traveller_scaled_us(traveller, HASTY_RELENT_MM);
        task->least_gain_us = traveller_scaled_us(traveller, HASTY_GAIN_MM);
    }
    if (journey_is_steering(journey)) {
        task->step_limit = STEERING_STEP_LIMIT;
        journey->options.style = WEAVE_FORWARDS;
        journey->options.longest_wait_us = STEERING_WAIT_MS * US_PER_MS;
    } else if (task->is_narrow && journey->request.patrol_span_ms == 0) {
        task->hold_us = min_i64(end_us - journey->route.items[0].time_us,
                                end_us - journey->horizon.narrow_us +
                                    traveller_scaled_us(traveller, JOURNEY_HOLD_BACK_MM));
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

bool journey_stop_short_of_stands(struct journey *journey)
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
