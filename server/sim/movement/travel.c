#include "sim/movement/travel.h"

#include "sim/movement/journey.h"
#include "sim/traffic/plugs.h"
#include "sim/traffic/precedence.h"
#include "sim/traffic/smooth.h"
#include "sim/traffic/swerve.h"

enum {
    FEW_SWERVE_ATTEMPTS = 3,
    // After so many failures, a character looks for a plug.
    PLUG_FAILURES = 2,
};

void travel_finish(struct travel *travel)
{
    path_queue_finish(&travel->itinerary.stages);
    ARRAY_FREE(travel->plugs);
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
    if (reserved_us != FOREVER_US && journey_take_way(journey, &way, reserved_us, true, travel)) {
        travel->result = TRAVEL_CLEAR;
        travel->is_plain = way.count == journey->route.count &&
                           trajectory_end_us(&way) == trajectory_end_us(&journey->route);
    }
    journey->traveller.takes_precedence = false;
    ARRAY_FREE(way);
    return travel->result == TRAVEL_CLEAR;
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
    journey_set_horizon(journey);
    journey_watch_patrols(journey);
    if (!passes_patrols && try_swerves(journey, is_busy, travel)) {
        return;
    }
    if (!passes_patrols && is_busy) {
        travel->result = TRAVEL_BUSY;
        return;
    }
    struct finding finding = {0};
    journey_set_task(journey);
    if (passes_patrols || journey_stop_short_of_stands(journey)) {
        journey_search(journey, &finding);
    }
    if (finding.way.count > 0 &&
        (passes_patrols || !precedence_goes_round_too_soon(traveller, &journey->route, &finding))) {
        journey_take_finding(journey, &finding, travel);
    }
    finding_finish(&finding);
    if (travel->result == TRAVEL_HELD && journey->settles && !passes_patrols) {
        journey_settle_in_place(journey, travel);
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
