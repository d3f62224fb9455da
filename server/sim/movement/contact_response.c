#include "sim/movement/contact_response.h"

#include "sim/core/events.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"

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

void guard_watch(struct sim *sim, struct character *character)
{
    int64_t now_ms = sim->now_ms;
    itinerary_forget(&character->walks, now_ms);
    roster_place(&sim->roster, character, now_ms);
    character->alarm_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    if (!character->pinned) {
        struct outlook outlook = lookout_ahead(sim, character);
        int64_t alarm_ms = outlook.act_ms <= now_ms ? next_attempt_ms(now_ms, outlook.first_ms)
                                                    : min_i64(outlook.act_ms, outlook.review_ms);
        int64_t end_ms = itinerary_end_ms(&character->walks);
        character->alarm_ms = end_ms > now_ms ? min_i64(alarm_ms, end_ms) : alarm_ms;
        character->deadline_ms = max_i64(outlook.deadline_ms, character->alarm_ms);
        if (character->intent == INTENT_STEER && !character->cut_off && end_ms > now_ms) {
            // A steered walk must be extended before it runs out.
            character->deadline_ms =
                min_i64(character->deadline_ms, max_i64(character->retry_ms, end_ms));
        }
    }
    character->alarm_ms = min_i64(character->alarm_ms, follow_review_ms(sim, character));
    if (character->closure_ms != NEVER_MS) {
        character->alarm_ms = now_ms;
    }
    roster_schedule(&sim->roster, character);
}

void guard_closure(struct sim *sim, struct character *character, struct bounds ground)
{
    character->closure_ms =
        min_i64(character->closure_ms, lookout_earliest_at_ms(sim, character, ground));
    character->alarm_ms = sim->now_ms;
    roster_schedule(&sim->roster, character);
}

void guard_avoid(struct sim *sim, struct character *character, struct contact contact,
                 bool reported)
{
    int64_t start_ms = sim->now_ms;
    int64_t end_ms = itinerary_end_ms(&character->walks);
    bool patrols = object_patrols(objects_get(&sim->objects, contact.object));
    bool staying = character->intent == INTENT_STAND || (character->cut_off && end_ms <= start_ms);
    tell_meeting(sim, character, contact.object, contact.time_ms);
    if (patrols && staying && character->search == 0) {
        enum path_reason reason = reported ? REASON_COLLISION : REASON_PUSHED;
        pilot_make_way(sim, character, pilot_departure(character, reason, start_ms));
        return;
    }
    if (patrols) {
        character->wary_of = contact.object;
    } else if (reported) {
        int64_t latest_ms = lookout_ahead(sim, character).act_ms;
        start_ms = min_i64(start_ms + REPLAN_LEAD_MS, latest_ms);
    }
    enum path_reason reason = reported ? REASON_COLLISION : REASON_BLOCKED;
    reason = character->search != 0 ? character->search_reason : reason;
    pilot_replan(sim, character, pilot_departure(character, reason, start_ms));
}

static void retry(struct sim *sim, struct character *character)
{
    int64_t start_ms = sim->now_ms;
    enum path_reason reason = REASON_RESUMED;
    const struct walk *last = &ARRAY_LAST(character->walks);
    if (character->intent == INTENT_FOLLOW) {
        reason = REASON_FOLLOW;
    } else if (character->intent == INTENT_STEER && last->status == STATUS_REACHED &&
               !character->cut_off) {
        reason = REASON_STEER;
        start_ms = max_i64(start_ms, motion_end_ms(&last->motion));
    }
    struct departure departure = pilot_departure(character, reason, start_ms);
    departure.only_if_better = character->cut_off && character->intent != INTENT_FOLLOW;
    pilot_replan(sim, character, departure);
}

// A pinned follower also wakes to see whether its target is still in view.
static void retry_exit(struct sim *sim, struct character *character)
{
    character->closure_ms = NEVER_MS;
    if (character->retry_ms <= sim->now_ms) {
        push_out(sim, character);
    } else {
        guard_watch(sim, character);
    }
}

static bool has_arrived(const struct sim *sim, const struct character *character)
{
    return character->intent == INTENT_GO && character->search == 0 && !character->pinned &&
           !character->cut_off && character->retry_ms == NEVER_MS &&
           itinerary_end_ms(&character->walks) <= sim->now_ms;
}

void guard_wake(struct sim *sim, struct character *character)
{
    itinerary_forget(&character->walks, sim->now_ms);
    if (has_arrived(sim, character)) {
        character->intent = INTENT_STAND;
    }
    struct outlook outlook = lookout_ahead(sim, character);
    if (follow_is_lost(sim, character)) {
        pilot_replan(sim, character, pilot_departure(character, REASON_STOP, sim->now_ms));
    } else if (character->pinned) {
        retry_exit(sim, character);
    } else if (outlook.contact.time_ms <= sim->now_ms) {
        tell_meeting(sim, character, outlook.contact.object, sim->now_ms);
        push_out(sim, character);
    } else if (character->closure_ms != NEVER_MS) {
        enum path_reason reason = character->search ? character->search_reason : REASON_BLOCKED;
        pilot_replan(sim, character, pilot_departure(character, reason, sim->now_ms));
    } else if (character->retry_ms <= sim->now_ms && outlook.act_ms > sim->now_ms) {
        retry(sim, character);
    } else if (outlook.act_ms <= sim->now_ms) {
        character->retry_ms = max_i64(character->retry_ms, sim->now_ms + SIM_REPLAN_LEAD_MS);
        guard_avoid(sim, character, outlook.contact, false);
    } else {
        guard_watch(sim, character);
    }
}
