#include "sim/guard.h"

#include "sim/pilot.h"
#include "sim/tell.h"
#include "sim/traffic.h"

enum {
    // A reported collision's new path starts this far ahead if it can, to reach peers in time.
    REPLAN_LEAD_MS = 100,
    // A patrol moves off a pinned character with no edit to say so.
    PINNED_RETRY_MS = 250,
    // One who is cut off tries again at most this often, and less often each time that it fails.
    REOPEN_FIRST_MS = 250,
    REOPEN_DOUBLINGS = 3,
};

// A plan has just failed to avoid a contact. Things may look better closer to it, so there are a
// few more attempts, and then a push as it comes.
static int64_t next_attempt_ms(int64_t now_ms, int64_t contact_ms)
{
    int64_t left_ms = contact_ms - now_ms;
    if (left_ms > 2 * SETTLE_MS) {
        return now_ms + left_ms / 2;
    }
    return left_ms > SIM_GUARD_MS ? contact_ms - SIM_GUARD_MS : max_i64(contact_ms, now_ms + 1);
}

void guard_watch(struct sim *sim, struct character *character)
{
    int64_t now_ms = sim->now_ms;
    itinerary_forget(&character->walks, now_ms);
    roster_place(&sim->roster, character, now_ms);
    if (character->pinned) {
        character->alarm_ms = now_ms + PINNED_RETRY_MS;
    } else {
        struct outlook outlook = lookout_ahead(sim, character);
        character->alarm_ms = min_i64(outlook.act_ms, outlook.review_ms);
        if (outlook.act_ms <= now_ms) {
            character->alarm_ms = next_attempt_ms(now_ms, outlook.first_ms);
        }
        int64_t end_ms = itinerary_end_ms(&character->walks);
        if (end_ms > now_ms) {
            character->alarm_ms = min_i64(character->alarm_ms, end_ms);
        }
    }
    roster_schedule(&sim->roster, character);
}

void guard_push(struct sim *sim, struct character *character, int32_t reach_mm)
{
    struct departure departure = pilot_departure(character, REASON_PUSHED, sim->now_ms);
    struct point3 free_point;
    bool was_pinned = character->pinned;
    character->pinned =
        !traffic_free_ground(sim, character, departure.start.at, reach_mm, &free_point);
    if (character->pinned && was_pinned) {
        guard_watch(sim, character);
        return;
    }
    if (!character->pinned && !point3_equal(free_point, departure.start.at)) {
        departure.start.at = free_point;
        departure.displaced = true;
    } else if (was_pinned) {
        departure.reason = REASON_RESUMED;
    }
    pilot_replan(sim, character, departure);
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
    if (character->pinned || outlook.contact.time_ms <= sim->now_ms) {
        if (!character->pinned) {
            tell_meeting(sim, character, outlook.contact.object, sim->now_ms);
        }
        character->retry_ms = NEVER_MS;
        guard_push(sim, character, 0);
    } else if (character->retry_ms <= sim->now_ms && outlook.act_ms > sim->now_ms) {
        retry(sim, character);
    } else if (outlook.act_ms <= sim->now_ms) {
        character->retry_ms = max_i64(character->retry_ms, sim->now_ms + SIM_GUARD_MS);
        guard_avoid(sim, character, outlook.contact, false);
    } else {
        guard_watch(sim, character);
    }
}

void guard_await_opening(struct sim *sim, struct character *character)
{
    if (!character->awaits_opening) {
        character->awaits_opening = true;
        ARRAY_PUSH(sim->awaiting, character->id);
    }
    for (size_t i = 0; character->cut_off && i < character->marks.count; i++) {
        int64_t expires_ms = character->marks.items[i].expires_ms;
        if (expires_ms > sim->now_ms) {
            character->retry_ms = min_i64(character->retry_ms, expires_ms);
        }
    }
}

int64_t guard_reopen_ms(const struct sim *sim, const struct character *character)
{
    int64_t pause_ms = REOPEN_FIRST_MS << min_i64(character->fruitless_plans, REOPEN_DOUBLINGS);
    return max_i64(sim->now_ms, character->planned_ms + pause_ms);
}

void guard_opening(struct sim *sim)
{
    for (size_t i = 0; i < sim->awaiting.count; i++) {
        struct character *character = roster_find(&sim->roster, sim->awaiting.items[i]);
        character->awaits_opening = false;
        character->opened_meanwhile = true;
        if (character->cut_off) {
            character->retry_ms = min_i64(character->retry_ms, guard_reopen_ms(sim, character));
            roster_schedule(&sim->roster, character);
        }
    }
    sim->awaiting.count = 0;
}
