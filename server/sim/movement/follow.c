#include "sim/movement/follow.h"

#include "shared/base/time_units.h"

enum {
    // A solid follower keeps at least this much room from a solid target.
    LEAST_GAP_MM = 100,
    // Only so many of a target's followers are offered a place that has come free.
    WAITING_LIMIT = 256,
};

static bool are_both_solid(const struct sim *sim, const struct character *character,
                           const struct character *target)
{
    return character_is_solid(sim, character) && character_is_solid(sim, target);
}

void follow_begin(struct sim *sim, struct character *character, struct character *target,
                  int32_t distance_mm)
{
    character->intent = INTENT_FOLLOW;
    character->target = target->id;
    character->in_range_ms = NEVER_MS;
    int32_t touching_mm =
        character->replicated.radius_mm + target->replicated.radius_mm + LEAST_GAP_MM;
    character->distance_mm =
        (int32_t)max_i64(distance_mm, are_both_solid(sim, character, target) ? touching_mm : 0);
    if (target->followers.count == 1) {
        // The first follower had nobody to leave room for.
        follow_notify(sim, target);
    }
    ARRAY_PUSH(target->followers, character->id);
}

// Wakes the nearest follower that has settled outside the ring round the target, since a place
// there has come free.
static void offer_place(struct sim *sim, const struct character *target)
{
    struct point3 centre = path_end(&ARRAY_LAST(target->paths));
    struct character *nearest = NULL;
    int64_t nearest_squared = INT64_MAX;
    for (size_t i = 0; i < target->followers.count && i < WAITING_LIMIT; i++) {
        struct character *follower = characters_find(&sim->characters, target->followers.items[i]);
        int64_t squared = distance3_squared(path_end(&ARRAY_LAST(follower->paths)), centre);
        if (follower->in_range_ms == NEVER_MS && follower->retry_ms == NEVER_MS &&
            follower->search == 0 && !follower->pinned && squared < nearest_squared) {
            nearest = follower;
            nearest_squared = squared;
        }
    }
    if (nearest) {
        nearest->retry_ms = sim->now_ms + FOLLOW_INTERVAL_MS;
        characters_schedule(&sim->characters, nearest);
    }
}

void follow_end(struct sim *sim, struct character *character)
{
    if (character->intent == INTENT_FOLLOW) {
        index_array_remove(&characters_find(&sim->characters, character->target)->followers,
                           character->id);
        character->intent = INTENT_STAND;
        if (character->in_range_ms != NEVER_MS) {
            offer_place(sim, characters_find(&sim->characters, character->target));
        }
    }
}

// 0 if the character's owner may follow at any distance.
static int64_t range_of(const struct sim *sim, const struct character *character)
{
    return character->owner == SIM_NOBODY ? 0 : sim->peers.items[character->owner].rights.range_mm;
}

static int64_t gap_mm(const struct sim *sim, const struct character *character,
                      const struct character *target)
{
    return xz_distance_mm(path_queue_position(&character->paths, sim->now_ms),
                          path_queue_position(&target->paths, sim->now_ms));
}

static bool share_layer(const struct character *character, const struct character *target)
{
    return character->replicated.filter.layer == target->replicated.filter.layer;
}

bool follow_is_allowed(const struct sim *sim, const struct character *character,
                       const struct character *target)
{
    int64_t range_mm = range_of(sim, character);
    return share_layer(character, target) &&
           (range_mm == 0 || gap_mm(sim, character, target) <= range_mm);
}

// How much farther off the target may get before it leaves the view, or INT64_MAX.
static int64_t slack_mm(const struct sim *sim, const struct character *character)
{
    if (character->intent != INTENT_FOLLOW) {
        return INT64_MAX;
    }
    const struct character *target = characters_find(&sim->characters, character->target);
    int64_t range_mm = range_of(sim, character);
    if (!share_layer(character, target)) {
        return -1;
    }
    return range_mm == 0
               ? INT64_MAX
               : range_mm + range_mm / INTEREST_HYSTERESIS_DIVISOR - gap_mm(sim, character, target);
}

bool follow_is_lost(const struct sim *sim, const struct character *character)
{
    return slack_mm(sim, character) < 0;
}

int64_t follow_review_ms(const struct sim *sim, const struct character *character)
{
    int64_t left_mm = slack_mm(sim, character);
    if (left_mm == INT64_MAX || left_mm < 0) {
        return left_mm < 0 ? sim->now_ms : NEVER_MS;
    }
    const struct character *target = characters_find(&sim->characters, character->target);
    int64_t parting_mm_s = path_queue_top_speed_mm_s(&character->paths, sim->now_ms) +
                           path_queue_top_speed_mm_s(&target->paths, sim->now_ms);
    return parting_mm_s == 0
               ? NEVER_MS
               : sim->now_ms + max_i64(left_mm * MS_PER_S / parting_mm_s, INTEREST_REVIEW_MS);
}

void follow_notify(struct sim *sim, const struct character *target)
{
    for (size_t i = 0; i < target->followers.count; i++) {
        struct character *follower = characters_find(&sim->characters, target->followers.items[i]);
        // A follower that is searching looks at its target again when the search ends.
        if (follower->search == 0 && !follower->pinned && !character_is_rooted(follower)) {
            bool rests = path_queue_end_ms(&follower->paths) <= sim->now_ms && !follower->cut_off;
            int64_t pause_ms = rests ? 0 : FOLLOW_INTERVAL_MS;
            int64_t due_ms = max_i64(sim->now_ms, follower->planned_ms + pause_ms);
            follower->retry_ms = min_i64(follower->retry_ms, due_ms);
        }
        follower->check_ms = min_i64(follower->check_ms, follow_review_ms(sim, follower));
        characters_schedule(&sim->characters, follower);
    }
}
