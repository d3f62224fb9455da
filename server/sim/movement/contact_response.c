#include "sim/movement/contact_response.h"

#include "sim/core/events.h"
#include "sim/core/sensing.h"
#include "sim/movement/face.h"
#include "sim/movement/follow.h"
#include "sim/movement/ghost_yielding.h"
#include "sim/movement/limit.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/movement/reserving.h"
#include "sim/movement/via.h"
#include "sim/movement/yielding.h"
#include "sim/traffic/spots.h"

enum {
    // A reported collision's new path starts this far ahead if it can, to reach peers in time.
    REPLAN_LEAD_MS = 100,
};

// A plan has just failed to avoid a contact. Things may look better closer to it, so there are a
// few more attempts, and then a push as it comes.
static int64_t next_attempt_ms(int64_t now_ms, int64_t contact_ms)
{
    int64_t left_ms = contact_ms - now_ms;
    if (left_ms > 2 * SETTLE_MS) {
        return now_ms + left_ms / 2;
    }
    return left_ms > SIM_REPLAN_LEAD_MS ? contact_ms - SIM_REPLAN_LEAD_MS
                                        : max_i64(contact_ms, now_ms + 1);
}

void response_schedule(struct sim *sim, struct character *character)
{
    int64_t now_ms = sim->now_ms;
    path_queue_forget(&character->paths, now_ms);
    characters_place(&sim->characters, character, now_ms);
    sensing_review(sim, character);
    if (character->replicated.facing.target != 0 && character->facing_ms == NEVER_MS) {
        // The character has come from another simulation, or from storage.
        character->facing_ms = now_ms;
    }
    character->check_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    if (!character->pinned && !character->is_evicted) {
        struct prediction prediction = predict_ahead(sim, character);
        int64_t check_ms = prediction.act_ms <= now_ms
                               ? next_attempt_ms(now_ms, prediction.first_ms)
                               : min_i64(prediction.act_ms, prediction.review_ms);
        int64_t end_ms = path_queue_end_ms(&character->paths);
        character->check_ms = end_ms > now_ms ? min_i64(check_ms, end_ms) : check_ms;
        character->deadline_ms = max_i64(prediction.deadline_ms, character->check_ms);
        if (character->intent == INTENT_STEER && !character->cut_off && end_ms > now_ms) {
            // A steered path must be extended before it runs out.
            character->deadline_ms =
                min_i64(character->deadline_ms, max_i64(character->retry_ms, end_ms));
        }
    }
    character->check_ms = min_i64(character->check_ms, follow_review_ms(sim, character));
    if (character->closure_ms != NEVER_MS || character->is_evicted) {
        character->check_ms = now_ms;
    }
    characters_schedule(&sim->characters, character);
}

void response_on_closure(struct sim *sim, struct character *character, struct bounds ground)
{
    character->closure_ms =
        min_i64(character->closure_ms, predict_earliest_at_ms(sim, character, ground));
    character->check_ms = sim->now_ms;
    characters_schedule(&sim->characters, character);
}

void response_avoid(struct sim *sim, struct character *character, struct contact contact,
                    bool reported)
{
    int64_t start_ms = sim->now_ms;
    int64_t end_ms = path_queue_end_ms(&character->paths);
    bool patrols = object_patrols(objects_get(&sim->objects, contact.object));
    bool staying = character->intent == INTENT_STAND || (character->cut_off && end_ms <= start_ms);
    record_contact(sim, character, contact.object, contact.time_ms);
    if (contact.time_ms <= path_queue_recovery_ms(&character->paths, start_ms)) {
        // A knockback goes on right up to what it meets.
        character->crowding.conflict_ms =
            min_i64(character->crowding.conflict_ms, max_i64(contact.time_ms - 1, start_ms));
    }
    if (patrols && staying && character->search == 0) {
        enum path_reason reason = reported ? REASON_COLLISION : REASON_PUSHED;
        movement_make_way(sim, character, departure_at(character, reason, start_ms));
        return;
    }
    if (patrols) {
        character->last_patrol = contact.object;
    } else if (reported) {
        int64_t latest_ms = predict_ahead(sim, character).act_ms;
        start_ms = min_i64(start_ms + REPLAN_LEAD_MS, latest_ms);
    }
    enum path_reason reason = reported ? REASON_COLLISION : REASON_BLOCKED;
    reason = character->search != 0 ? character->search_reason : reason;
    movement_replan(sim, character, departure_at(character, reason, start_ms));
}

static bool is_goal_taken(struct sim *sim, const struct character *character)
{
    struct nav_agent agent = character_agent(character);
    struct traveller traveller = traveller_of(sim, character, agent);
    bool is_taken = spots_is_taken(&traveller, character->crowding.home);
    traveller_finish(&traveller);
    return is_taken;
}

static void go_on_from_place(struct sim *sim, struct character *character)
{
    if (via_advance(sim, character)) {
        int64_t start_ms = max_i64(sim->now_ms, path_queue_end_ms(&character->paths));
        movement_replan(sim, character, departure_at(character, REASON_MOVE, start_ms));
    } else {
        // The character has yet to reserve its way to the place.
        character->retry_ms = sim->now_ms + REPLAN_LEAD_MS;
        response_schedule(sim, character);
    }
}

static void retry(struct sim *sim, struct character *character)
{
    int64_t start_ms = sim->now_ms;
    enum path_reason reason = REASON_RESUMED;
    const struct path *last = &ARRAY_LAST(character->paths);
    if (character_is_rooted(character)) {
        character->retry_ms = NEVER_MS;
        response_schedule(sim, character);
        return;
    }
    if (character->via.leads_to_place) {
        go_on_from_place(sim, character);
        return;
    }
    if (character->crowding.is_aside) {
        yielding_return(sim, character);
        return;
    }
    bool settles = character->intent == INTENT_GO && !character->cut_off && !last->interim &&
                   last->status == STATUS_PARTIAL;
    if (settles && is_goal_taken(sim, character)) {
        character->retry_ms = NEVER_MS;
        response_schedule(sim, character);
        return;
    }
    if (character->intent == INTENT_FOLLOW) {
        reason = REASON_FOLLOW;
    } else if (character->intent == INTENT_STEER && last->status == STATUS_REACHED &&
               !character->cut_off) {
        reason = REASON_STEER;
        start_ms = max_i64(start_ms, motion_end_ms(&last->motion));
    } else if (!character_is_at_rest(character, start_ms) && !character->cut_off) {
        start_ms += REPLAN_LEAD_MS;
    }
    struct departure departure = departure_at(character, reason, start_ms);
    departure.only_if_better = character->cut_off && character->intent != INTENT_FOLLOW;
    departure.may_keep = !settles;
    movement_replan(sim, character, departure);
}

// Plans again for a character whose way on is not free of others.
static void give_way(struct sim *sim, struct character *character)
{
    static const enum path_reason reasons[] = {
        [INTENT_STAND] = REASON_STOP,
        [INTENT_GO] = REASON_BLOCKED,
        [INTENT_STEER] = REASON_STEER,
        [INTENT_FOLLOW] = REASON_FOLLOW,
    };
    enum path_reason reason =
        character->search ? character->search_reason : reasons[character->intent];
    // The new paths reach peers before they start, if that leaves room to act.
    int64_t lead_ms = min_i64(REPLAN_LEAD_MS, (reserving_limit_ms(character) - sim->now_ms) / 4);
    struct departure departure = departure_at(character, reason, sim->now_ms + lead_ms);
    departure.may_keep = true;
    movement_replan(sim, character, departure);
}

// A pinned follower also wakes to see whether its target is still in view.
static void retry_exit(struct sim *sim, struct character *character)
{
    character->closure_ms = NEVER_MS;
    if (character->retry_ms <= sim->now_ms) {
        push_out(sim, character);
    } else {
        response_schedule(sim, character);
    }
}

static bool has_arrived(const struct sim *sim, const struct character *character)
{
    return character->intent == INTENT_GO && character->search == 0 && !character->pinned &&
           !character->cut_off && character->retry_ms == NEVER_MS &&
           !ARRAY_LAST(character->paths).interim && character_is_at_rest(character, sim->now_ms);
}

// Does whatever is most urgent. `must_give_way` says that the character cannot go on as planned.
static void respond(struct sim *sim, struct character *character, bool must_give_way)
{
    if (has_arrived(sim, character)) {
        character->intent = INTENT_STAND;
        openings_forget(sim, character);
    }
    struct prediction prediction = predict_ahead(sim, character);
    if (character->is_evicted) {
        push_evict(sim, character);
    } else if (follow_is_lost(sim, character)) {
        movement_replan(sim, character, departure_at(character, REASON_STOP, sim->now_ms));
    } else if (character->pinned) {
        retry_exit(sim, character);
    } else if (prediction.contact.time_ms <= sim->now_ms) {
        record_contact(sim, character, prediction.contact.object, sim->now_ms);
        push_out(sim, character);
    } else if (character->closure_ms != NEVER_MS) {
        enum path_reason reason = character->search ? character->search_reason : REASON_BLOCKED;
        movement_replan(sim, character, departure_at(character, reason, sim->now_ms));
    } else if (must_give_way && prediction.act_ms > sim->now_ms) {
        give_way(sim, character);
    } else if (character->retry_ms <= sim->now_ms && prediction.act_ms > sim->now_ms) {
        retry(sim, character);
    } else if (prediction.act_ms <= sim->now_ms) {
        character->retry_ms = max_i64(character->retry_ms, sim->now_ms + SIM_REPLAN_LEAD_MS);
        response_avoid(sim, character, prediction.contact, false);
    } else {
        response_schedule(sim, character);
    }
}

// Nothing can change the way of a character in the air, so all that is due waits for its landing.
static void await_landing(struct character *character, int64_t landing_ms)
{
    struct crowding *crowding = &character->crowding;
    int64_t *times[] = {&character->check_ms,   &character->retry_ms,   &character->deadline_ms,
                        &character->closure_ms, &crowding->conflict_ms, &crowding->review_ms,
                        &crowding->renewal_ms,  &crowding->overlap_ms};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        *times[i] = max_i64(*times[i], landing_ms);
    }
}

// Does what is due of the rules that hold wherever the character is.
static void review_rules(struct sim *sim, struct character *character)
{
    if (character->sensing.due_ms <= sim->now_ms) {
        sensing_review(sim, character);
    }
    if (character->facing_ms <= sim->now_ms) {
        face_review(sim, character);
    }
    limit_review(sim, character);
}

void response_on_timer(struct sim *sim, struct character *character)
{
    if (character->is_ghost) {
        reserving_review_ghost(sim, character);
        ghost_yielding_answer(sim, character);
        return;
    }
    path_queue_forget(&character->paths, sim->now_ms);
    review_rules(sim, character);
    int64_t landing_ms = path_queue_landing_ms(&character->paths, sim->now_ms);
    if (landing_ms > sim->now_ms) {
        await_landing(character, landing_ms);
        characters_schedule(&sim->characters, character);
        return;
    }
    if (reserving_finds_overlap(sim, character) && !character->is_evicted) {
        push_apart(sim, character);
        return;
    }
    bool must_give_way = reserving_review(sim, character);
    if (must_give_way || min_i64(character->check_ms, character->retry_ms) <= sim->now_ms ||
        min_i64(character->deadline_ms, character->closure_ms) <= sim->now_ms) {
        respond(sim, character, must_give_way);
    } else {
        characters_schedule(&sim->characters, character);
    }
}
