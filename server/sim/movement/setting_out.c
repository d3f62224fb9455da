#include "sim/movement/setting_out.h"

#include "sim/movement/chase.h"
#include "sim/movement/crossing.h"
#include "sim/movement/firm_avoidance.h"
#include "sim/movement/ghost_yielding.h"
#include "sim/movement/patrol_avoidance.h"
#include "sim/movement/reserving.h"
#include "sim/movement/via.h"
#include "sim/traffic/horizon.h"

enum {
    // A character that steers and is held up looks for a way at least this often.
    STEERING_RETRY_MS = 500,
    // A command walks towards a conflict that no plan avoids, if it is at least this far off.
    APPROACH_MS = 1000,
    LONGEST_PATROL_WAIT_MS = 12 * 1000,
    // A steered path is extended this long before it ends, or halfway if that is later.
    STEER_OVERLAP_MS = 1000,
    // A new way is better only if it ends this much nearer to the goal.
    LEAST_GAIN_MM = 50,
    // A character that others hold up moves on only for this much, and one in a queue changes its
    // plan only to be this much sooner.
    LEAST_ADVANCE_MM = 1000,
    LEAST_SAVING_MS = 500,
    // It tries again after this long. The pause doubles with each failure, up to a limit that rises
    // after a few failures and again after many.
    FIRST_PAUSE_MS = 125,
    EARLY_DOUBLINGS = 2,
    FEW_FAILURES = 8,
    PAUSE_DOUBLINGS = 4,
    MANY_FAILURES = 24,
    LATE_DOUBLINGS = 6,
    DEFERRING_PAUSE_MS = 30,
    // After so many failures it looks for a route round those who do not yield.
    DETOUR_FAILURES = 2,
    // After so many failures it makes way for a ghost, and leaves that this long to pass.
    BACK_OFF_FAILURES = 3,
    BACKED_OFF_MS = 2000,
};

void setting_out_stand_safely(struct sim *sim, struct character *character, enum path_reason reason,
                              struct departure *departure)
{
    if (!yielding_escape(sim, character, departure)) {
        broadcast_stand(sim, character, reason, departure);
    }
}

// The character goes on when one of its blockers moves, or one of its bump markers expires.
static void await_way(struct sim *sim, struct character *character)
{
    character->cut_off = true;
    openings_await(sim, character, character->blockers);
    for (size_t i = 0; i < character->markers.count; i++) {
        int64_t expires_ms = character->markers.items[i].expires_ms;
        if (expires_ms > sim->now_ms) {
            character->retry_ms = min_i64(character->retry_ms, expires_ms);
        }
    }
}

// Decides when the character plans next, now that its paths lead to the end of a route.
static void plan_ahead(struct sim *sim, struct character *character, const struct path *route)
{
    const struct motion *last = &ARRAY_LAST(character->paths).motion;
    character->cut_off = route->status != STATUS_REACHED && !route->interim;
    character->retry_ms = NEVER_MS;
    if (character->intent == INTENT_FOLLOW) {
        character->retry_ms = chase_note_route(sim, character);
    } else if (route->interim) {
        character->retry_ms = via_note_route(sim, character, route);
    } else if (character->intent == INTENT_STEER && !character->cut_off) {
        int64_t end_ms = motion_end_ms(last);
        int64_t halfway_ms = (max_i64(last->start_ms, sim->now_ms) + end_ms) / 2;
        character->retry_ms =
            max_i64(end_ms - STEER_OVERLAP_MS, max_i64(halfway_ms, sim->now_ms) + 1);
    }
    if (character->cut_off) {
        await_way(sim, character);
    }
}

// A character whose paths end short of the route plans again in time to walk on without a stop.
static int64_t onward_ms(const struct sim *sim, const struct character *character)
{
    return max_i64(horizon_renewal_ms(sim->now_ms, path_queue_end_ms(&character->paths)),
                   sim->now_ms + 1);
}

static void await_others(struct sim *sim, struct character *character, struct bounds ground)
{
    openings_await(sim, character, ground);
    character->crowding.awaits_others = true;
}

// Is the character in a queue, and only looking for a better place in it?
static bool keeps_place(const struct sim *sim, const struct character *character,
                        const struct departure *departure)
{
    return departure->may_keep && !departure->only_if_better && character->intent == INTENT_GO &&
           !ARRAY_LAST(character->paths).interim && !character_is_at_rest(character, sim->now_ms) &&
           !reserving_is_due(sim, character);
}

static void take(struct sim *sim, struct character *character, struct travel *travel,
                 const struct path *route, struct departure *departure)
{
    struct itinerary *itinerary = &travel->itinerary;
    bool is_final = !ARRAY_LAST(itinerary->stages).interim;
    ARRAY_LAST(itinerary->stages).interim = !is_final || route->interim;
    departure->is_plain = travel->is_plain;
    if (is_final && !route->interim && keeps_place(sim, character, departure) &&
        path_queue_end_ms(&itinerary->stages) + LEAST_SAVING_MS >
            path_queue_end_ms(&character->paths)) {
        character->failed_retries++;
    } else {
        character->failed_retries = 0;
        broadcast_stages(sim, character, &itinerary->stages, itinerary->reserved_ms, departure);
    }
    character->crowding.failures = 0;
    character->crowding.stalled_ms = NEVER_MS;
    if (is_final) {
        plan_ahead(sim, character, route);
    } else {
        character->retry_ms = onward_ms(sim, character);
    }
    if (!is_final || route->interim || character->cut_off) {
        return;
    }
    if (character->intent == INTENT_GO && ARRAY_LAST(character->paths).status == STATUS_PARTIAL) {
        // Whoever has taken the goal may have left by the time that the character is nearly there.
        character->crowding.home = travel->goal;
        character->retry_ms = onward_ms(sim, character);
    } else if (travel->queue.min.x <= travel->queue.max.x) {
        await_others(sim, character, travel->queue);
    }
}

static void count_failure(const struct sim *sim, struct character *character)
{
    struct crowding *crowding = &character->crowding;
    crowding->failures = (int32_t)min_i64((int64_t)crowding->failures + 1, INT32_MAX - 1);
    if (character_is_at_rest(character, sim->now_ms)) {
        crowding->stalled_ms = min_i64(crowding->stalled_ms, sim->now_ms);
    }
}

static int64_t pause_ms_after(const struct character *character, enum travel_result result)
{
    if (result != TRAVEL_HELD) {
        // A timer waits by itself for as long as the simulation is busy.
        return result == TRAVEL_DEFERS ? DEFERRING_PAUSE_MS : 1;
    }
    int32_t failures = character->crowding.failures;
    int64_t most = failures < FEW_FAILURES && !character->crowding.is_restless ? EARLY_DOUBLINGS
                                                                               : PAUSE_DOUBLINGS;
    int64_t doublings = failures < MANY_FAILURES ? min_i64(failures - 1, most) : LATE_DOUBLINGS;
    int64_t pause_ms = FIRST_PAUSE_MS << doublings;
    return character->intent == INTENT_GO ? pause_ms : min_i64(pause_ms, STEERING_RETRY_MS);
}

// The character sleeps until one of those who plug its way moves.
static void sleep_behind(struct sim *sim, struct character *character, const index_array *plugs)
{
    struct bounds ground = BOUNDS_EMPTY;
    for (size_t i = 0; i < plugs->count; i++) {
        struct character *plug = characters_find(&sim->characters, plugs->items[i]);
        plug->crowding.is_plug = true;
        plug->crowding.home = path_end(&ARRAY_LAST(plug->paths));
        ground = bounds_include(ground, xz_of(plug->crowding.home));
    }
    character->retry_ms = NEVER_MS;
    character->crowding.failures = 0;
    await_others(sim, character, ground);
}

// Others hold the character up. It gets as near as it can, and tries again.
static void hold(struct sim *sim, struct character *character, struct travel *travel,
                 struct departure *departure)
{
    struct itinerary *itinerary = &travel->itinerary;
    int64_t least_mm = character->intent == INTENT_STEER ? LEAST_GAIN_MM : LEAST_ADVANCE_MM;
    bool must_change = !departure->may_keep || character->crowding.conflict_ms != NEVER_MS;
    bool advances = itinerary->stages.count > 0 && !keeps_place(sim, character, departure) &&
                    !path_is_stationary(&itinerary->stages.items[0]) &&
                    (travel->gain_mm >= least_mm ||
                     (must_change && !character_is_at_rest(character, sim->now_ms)) ||
                     (must_change && departure->commanded && character->crowding.failures == 0 &&
                      travel->gain_mm > 0));
    character->crowding.defers = travel->result == TRAVEL_DEFERS;
    if (travel->result == TRAVEL_HELD) {
        count_failure(sim, character);
    }
    if (advances) {
        broadcast_stages(sim, character, &itinerary->stages, itinerary->reserved_ms, departure);
    } else if (!departure->may_keep) {
        enum path_reason reason =
            departure->commanded ? departure->reason : departure_pause_reason(character, departure);
        broadcast_stand(sim, character, reason, departure);
    } else if (keeps_place(sim, character, departure)) {
        character->failed_retries++;
        return;
    }
    character->retry_ms = sim->now_ms + pause_ms_after(character, travel->result);
    if (advances) {
        character->retry_ms = max_i64(character->retry_ms, onward_ms(sim, character));
    } else if (travel->plugs.count > 0 && character->intent == INTENT_GO &&
               character_is_at_rest(character, sim->now_ms)) {
        sleep_behind(sim, character, &travel->plugs);
    }
}

// Takes a route that no patrol is in the way of for now.
static void take_among_others(struct sim *sim, struct character *character,
                              const struct path *route, struct departure *departure)
{
    struct route detour = {0};
    bool is_redirected = departure->commanded || departure->reason == REASON_SPEED;
    struct travel travel =
        travel_find(sim, character, (struct travel_request){route, .is_redirected = is_redirected});
    if (travel.result == TRAVEL_HELD && character->intent == INTENT_GO &&
        character->crowding.failures >= DETOUR_FAILURES &&
        firm_avoidance_find_detour(sim, character, route, &detour)) {
        route = &detour.path;
        travel_finish(&travel);
        travel = travel_find(sim, character, (struct travel_request){.route = route});
    }
    if (travel.result == TRAVEL_CLEAR) {
        take(sim, character, &travel, route, departure);
    } else {
        hold(sim, character, &travel, departure);
    }
    bool is_stuck = travel.result == TRAVEL_HELD && character->intent != INTENT_STEER &&
                    character_is_at_rest(character, sim->now_ms);
    bool has_failed = character->crowding.failures >= BACK_OFF_FAILURES;
    bool closes_up = is_stuck && (has_failed || travel.plugs.count > 0) &&
                     ghost_yielding_close_up(sim, character, route, &travel.plugs);
    if (is_stuck && has_failed && !closes_up && ghost_yielding_back_off(sim, character, route)) {
        character->retry_ms += BACKED_OFF_MS;
    }
    travel_finish(&travel);
    path_finish(&detour.path);
}

// Returns false unless the request finds a way past the patrols.
static bool pass_by_travel(struct sim *sim, struct character *character,
                           struct travel_request request, struct departure *departure)
{
    request.patrol_span_ms = PASSAGE_MS;
    struct travel travel = travel_find(sim, character, request);
    bool passes = travel.result == TRAVEL_CLEAR;
    if (passes) {
        take(sim, character, &travel, request.route, departure);
    }
    travel_finish(&travel);
    return passes;
}

// Passes a patrol by a detour or by waiting, whichever is quicker.
static bool pass_by_dodging(struct sim *sim, struct character *character, const struct path *route,
                            struct contact conflict, struct departure *departure)
{
    struct route detour = {0};
    struct travel_request request = {route, .longest_wait_ms = LONGEST_PATROL_WAIT_MS};
    bool has_detour = avoidance_find_detour(sim, character, route, conflict, &detour);
    if (has_detour) {
        int64_t lost_ms = motion_end_ms(&detour.path.motion) - motion_end_ms(&route->motion);
        request.longest_wait_ms = min_i64(lost_ms - WAIT_PENALTY_MS, request.longest_wait_ms);
    }
    bool waits = request.longest_wait_ms > 0 && pass_by_travel(sim, character, request, departure);
    if (has_detour && !waits) {
        take_among_others(sim, character, &detour.path, departure);
    }
    path_finish(&detour.path);
    return has_detour || waits;
}

static bool pass_by_weaving(struct sim *sim, struct character *character, const struct path *route,
                            struct departure *departure)
{
    struct travel_request request = {route, .longest_wait_ms = TRAVEL_LONGEST_WAIT_MS,
                                     .may_weave = true};
    return pass_by_travel(sim, character, request, departure);
}

static bool pass_by_crossing(struct sim *sim, struct character *character, const struct path *route,
                             struct departure *departure)
{
    struct travel travel = {0};
    bool passes = crossing_find(sim, character, route, &travel);
    if (passes) {
        take(sim, character, &travel, route, departure);
    }
    if (passes && ARRAY_LAST(character->paths).interim && !character->via.leads_to_place) {
        character->retry_ms = max_i64(path_queue_end_ms(&character->paths), sim->now_ms + 1);
    }
    travel_finish(&travel);
    return passes;
}

// Tries each way past the patrol that is in the way of the route.
static bool pass_patrol(struct sim *sim, struct character *character, const struct path *route,
                        struct contact conflict, struct departure *departure)
{
    bool has_goal = character->intent != INTENT_STEER;
    if (pass_by_dodging(sim, character, route, conflict, departure)) {
        return true;
    }
    if (has_goal && !avoidance_is_single(sim, character, route)) {
        return pass_by_crossing(sim, character, route, departure) ||
               pass_by_weaving(sim, character, route, departure);
    }
    // A command sets out towards a conflict that is still far off, and looks again from nearer.
    if (departure->commanded && conflict.time_ms >= departure->start.time_ms + APPROACH_MS) {
        take_among_others(sim, character, route, departure);
        return true;
    }
    return pass_by_weaving(sim, character, route, departure) ||
           (has_goal && pass_by_crossing(sim, character, route, departure));
}

// Returns false if patrols leave no way to take the route.
static bool take_route(struct sim *sim, struct character *character, const struct path *route,
                       struct departure *departure)
{
    struct contact conflict = {.time_ms = NEVER_MS};
    if (!crossing_is_stuck(character)) {
        conflict = avoidance_conflict(sim, character, route);
        if (conflict.time_ms == NEVER_MS) {
            take_among_others(sim, character, route, departure);
            return true;
        }
        character->last_patrol = conflict.object;
        if (character->intent != INTENT_STEER) {
            crossing_note_conflict(character, route);
        }
    }
    return crossing_is_stuck(character) ? pass_by_crossing(sim, character, route, departure)
                                        : pass_patrol(sim, character, route, conflict, departure);
}

static bool gets_farther(const struct character *character, const struct path *route)
{
    struct point3 old = path_end(&ARRAY_LAST(character->paths));
    struct point3 fresh = path_end(route);
    if (character->intent == INTENT_STEER) {
        struct point2 gain = point2_sub(xz_of(fresh), xz_of(old));
        struct point2 least = heading_scale(character->heading, LEAST_GAIN_MM);
        return dot(gain, least) > dot(least, least);
    }
    struct point3 goal = character->goal;
    goal.y = goal.y == POINT_TOPMOST ? old.y : goal.y;
    return route->status == STATUS_REACHED ||
           distance3_mm(fresh, goal) + LEAST_GAIN_MM < distance3_mm(old, goal);
}

// The character keeps out of the patrols' way, and plans again soon.
static void wait_for_patrols(struct sim *sim, struct character *character,
                             struct departure *departure)
{
    bool answers = departure->commanded || departure->displaced;
    int64_t retry_ms = character->intent == INTENT_STEER ? sim->now_ms + STEERING_RETRY_MS
                                                         : crossing_next_attempt_ms(sim, character);
    count_failure(sim, character);
    setting_out_stand_safely(sim, character, answers ? departure->reason : REASON_STOP, departure);
    character->retry_ms = max_i64(departure->start.time_ms, retry_ms);
}

void setting_out(struct sim *sim, struct character *character, struct route *route,
                 struct departure departure)
{
    character->blockers = crossing_is_stuck(character) ? EVERYWHERE : route->blockers;
    if (departure.only_if_better && !gets_farther(character, &route->path)) {
        character->failed_retries++;
        await_way(sim, character);
        return;
    }
    if (!take_route(sim, character, &route->path, &departure)) {
        wait_for_patrols(sim, character, &departure);
    } else if ((!ARRAY_LAST(character->paths).interim || route->path.interim) &&
               (character->intent == INTENT_FOLLOW || character->cut_off)) {
        // The character's next plan is for another goal, or for a way that has opened.
        character->crossing = (struct crossing){0};
    }
}
