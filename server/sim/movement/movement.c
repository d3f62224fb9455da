#include "sim/movement/movement.h"

#include "sim/core/events.h"
#include "sim/movement/chase.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/crossing.h"
#include "sim/movement/follow.h"
#include "sim/movement/reserving.h"
#include "sim/movement/setting_out.h"
#include "sim/movement/via.h"
#include "sim/traffic/free_place.h"

enum {
    // A search whose answer runs into an object is repeated, but in a busy world not for ever.
    SEARCH_REPEAT_LIMIT = 2,
    // A character that has found no free place looks again after this long.
    NO_ROOM_RETRY_MS = 1000,
};

// A character that has found no new way stops where its reservation ends.
static void stop_in_time(struct sim *sim, struct character *character)
{
    if (!reserving_is_due(sim, character)) {
        return;
    }
    struct departure departure = departure_at(character, REASON_BLOCKED, NEVER_MS - 1);
    if (character->intent != INTENT_STAND && character->search == 0) {
        character->cut_off = false;
        character->retry_ms = min_i64(character->retry_ms, departure.start.time_ms + 1);
    }
    broadcast_stand(sim, character,
                    character->intent == INTENT_STAND ? REASON_STOP : REASON_BLOCKED, &departure);
}

static void finish(struct sim *sim, struct character *character)
{
    stop_in_time(sim, character);
    if (character->search == 0) {
        movement_cancel_search(sim, character);
    }
    response_schedule(sim, character);
}

// Moves the departure of a character that has just been put somewhere off anyone who is there.
static void find_room(struct sim *sim, struct character *character, struct departure *departure)
{
    struct nav_agent agent = character_agent(character);
    struct traveller traveller = traveller_of(sim, character, agent);
    bool is_placed = departure->reason == REASON_SPAWN || departure->reason == REASON_TELEPORT;
    // One that has waited for room may also go round a corner to get it.
    bool may_turn = is_placed || character->crowding.failures > 0;
    // A flood of joins into a full world makes the simulation busy, and each then looks only
    // nearby.
    may_turn =
        may_turn && !(sim->workload.is_input && workload_is_busy(&sim->workload, sim->now_ms));
    struct point3 spot;
    if (!free_place_find(&traveller, departure->start.at, may_turn, &spot)) {
        workload_share_with_timers(&sim->workload, sim->now_ms, sim->workload.piece_ns);
        character->pinned = true;
        character->crowding.failures = 1;
        character->retry_ms = sim->now_ms + NO_ROOM_RETRY_MS;
    } else if (!point3_equal(spot, departure->start.at)) {
        if (departure->displaced && !is_placed) {
            // Each of the two jumps crosses no wall, which might not hold for the two as one.
            struct departure first = *departure;
            character->pinned = true;
            broadcast_stand(sim, character, first.reason, &first);
            character->pinned = false;
        }
        departure->reason = is_placed ? departure->reason : REASON_PUSHED;
        departure->start.at = spot;
        departure->displaced = true;
    }
    traveller_finish(&traveller);
}

// The character waits in a safe place while its plan is searched for.
static void defer(const struct planning *planning, struct character *character,
                  struct departure departure, int repeats)
{
    struct sim *sim = planning->sim;
    if (departure.only_if_better && !character_is_at_rest(character, departure.start.time_ms)) {
        // The character is on its way to the nearest point, and can search from there.
        character->cut_off = true;
        character->retry_ms = path_queue_end_ms(&character->paths);
        return;
    }
    if (!departure.only_if_better) {
        setting_out_stand_safely(sim, character,
                                 departure.displaced ? departure.reason : REASON_STOP, &departure);
    }
    character->search = ++sim->last_plan;
    struct search_purpose purpose = {
        .plan = character->search,
        .peer = character->owner,
        .character = character->id,
        .only_if_better = departure.only_if_better,
        .repeats = repeats,
    };
    character->search_reason = departure.reason;
    openings_begin_search(sim, character);
    planning_defer(
        planning, (struct nav_request){.from = departure.start.at, .to = character->goal}, purpose);
}

static void plan(struct sim *sim, struct character *character, struct departure departure,
                 int repeats)
{
    if (follow_is_lost(sim, character)) {
        follow_end(sim, character);
        departure.reason = departure.displaced ? departure.reason : REASON_STOP;
        departure.commanded = true;
    }
    character->closure_ms = NEVER_MS;
    character->cut_off = false;
    character->crowding.defers = false;
    if (character_is_solid(sim, character) && !character->pinned &&
        (departure.displaced || !reservations_has(&sim->characters.reservations, character))) {
        find_room(sim, character, &departure);
    }
    // A pinned character goes on waiting for a way out.
    if (!character->pinned) {
        character->planned_ms = sim->now_ms;
        character->retry_ms = NEVER_MS;
        openings_forget(sim, character);
    }
    if (character->pinned || character->is_evicted || character->intent == INTENT_STAND ||
        character_is_rooted(character)) {
        broadcast_stand(sim, character, departure.reason, &departure);
        if (character->crowding.is_aside && !character->pinned && !character_is_rooted(character)) {
            character->retry_ms = sim->now_ms + NO_ROOM_RETRY_MS;
        }
        return;
    }
    if (character->intent == INTENT_FOLLOW) {
        chase_aim(sim, character, departure.start);
    }
    via_aim(character, departure.start.time_ms);
    struct planning planning = planning_for_character(sim, character);
    struct route route = {0};
    crossing_add_obstacles(&planning, character);
    if (route_find(&planning, character, departure.start, &route)) {
        if (character->intent == INTENT_GO && departure.reason != REASON_MOVE &&
            !departure.only_if_better && !crossing_is_stuck(character)) {
            route_keep_side(&planning, character, departure.start, &route);
        }
        setting_out(sim, character, &route, departure);
    } else {
        defer(&planning, character, departure, repeats);
    }
    planning_finish(&planning);
    path_finish(&route.path);
}

void movement_replan(struct sim *sim, struct character *character, struct departure departure)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    plan(sim, character, departure, 0);
    finish(sim, character);
}

void movement_resume(struct sim *sim, struct character *character, struct departure departure)
{
    bool is_idle = character->intent == INTENT_STAND;
    if (is_idle && character_is_at_rest(character, departure.start.time_ms) &&
        !character->crowding.is_aside) {
        response_schedule(sim, character);
        return;
    }
    departure.reason = character->search != 0 ? character->search_reason : departure.reason;
    departure.reason = is_idle ? REASON_STOP : departure.reason;
    movement_replan(sim, character, departure);
}

void movement_make_way(struct sim *sim, struct character *character, struct departure departure)
{
    setting_out_stand_safely(sim, character, departure.reason, &departure);
    response_schedule(sim, character);
}

// Has an object, a repaint or a closed link come into the way of a route since its search began?
static bool is_overtaken(struct sim *sim, const struct character *character,
                         const struct path *route, int repeats)
{
    for (size_t i = 0; i < route->links.count; i++) {
        if (index_array_contains(&sim->closed_links, route->links.items[i])) {
            return true;
        }
    }
    return paints_meet_path(&sim->paints, character->search_paint, route,
                            character->replicated.radius_mm) ||
           (repeats < SEARCH_REPEAT_LIMIT && predict_is_obstructed(sim, character, route));
}

void movement_end_search(struct sim *sim, struct character *character,
                         struct search_purpose purpose, const struct nav_path *answer)
{
    character->search = 0;
    int64_t start_ms = max_i64(sim->now_ms, path_queue_end_ms(&character->paths));
    struct departure departure = departure_at(character, character->search_reason, start_ms);
    departure.only_if_better = purpose.only_if_better;
    departure.commanded = character->intent == INTENT_GO &&
                          (departure.reason == REASON_MOVE || departure.reason == REASON_SPEED);
    struct route route = {0};
    route_adopt(sim, character, answer, departure.start, &route);
    openings_forget(sim, character);
    if (is_overtaken(sim, character, &route.path, purpose.repeats)) {
        plan(sim, character, departure, purpose.repeats + 1);
    } else {
        setting_out(sim, character, &route, departure);
        openings_end_search(sim, character);
    }
    path_finish(&route.path);
    finish(sim, character);
}

void movement_cancel_search(struct sim *sim, struct character *character)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    if (sim_has_peer(sim, character->pending_peer)) {
        emit_done(sim, character->pending_peer, character->pending_request);
    }
    character->pending_request = 0;
}

void movement_forget_peer(struct sim *sim, uint32_t peer)
{
    for (size_t i = 0; i < sim->searches.running.count + sim->searches.queued.count; i++) {
        struct search_purpose purpose;
        searches_request(&sim->searches, i, &purpose);
        struct character *character = characters_find(&sim->characters, purpose.character);
        if (character && character->pending_peer == peer) {
            character->pending_request = 0;
        }
    }
}
