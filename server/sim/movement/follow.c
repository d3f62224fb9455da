#include "sim/movement/follow.h"

#include "shared/base/time_units.h"

enum {
    AIM_AHEAD_MS = 3000,
    LEAST_AHEAD_MS = 1000,
    // A solid follower keeps at least this much room from a solid target.
    LEAST_GAP_MM = 100,
    // The next path is sent this long before the last one runs out.
    OVERLAP_MS = 300,
    SHORTEST_INTERVAL_MS = 400,
    // A follower does not shuffle to make up less than this.
    DEAD_BAND_MM = 100,
};

static bool are_both_solid(const struct sim *sim, const struct character *character,
                           const struct character *target)
{
    return character_is_solid(sim, character) && character_is_solid(sim, target);
}

void follow_begin(const struct sim *sim, struct character *character, struct character *target,
                  int32_t distance_mm)
{
    character->intent = INTENT_FOLLOW;
    character->target = target->id;
    int32_t touching_mm =
        character->replicated.radius_mm + target->replicated.radius_mm + LEAST_GAP_MM;
    character->distance_mm =
        (int32_t)max_i64(distance_mm, are_both_solid(sim, character, target) ? touching_mm : 0);
    ARRAY_PUSH(target->followers, character->id);
}

void follow_end(struct sim *sim, struct character *character)
{
    if (character->intent == INTENT_FOLLOW) {
        index_array_remove(&characters_find(&sim->characters, character->target)->followers,
                           character->id);
        character->intent = INTENT_STAND;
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

bool follow_is_allowed(const struct sim *sim, const struct character *character,
                       const struct character *target)
{
    int64_t range_mm = range_of(sim, character);
    return range_mm == 0 || gap_mm(sim, character, target) <= range_mm;
}

// How much farther off the target may get before it leaves the view, or INT64_MAX.
static int64_t slack_mm(const struct sim *sim, const struct character *character)
{
    int64_t range_mm = character->intent == INTENT_FOLLOW ? range_of(sim, character) : 0;
    if (range_mm == 0) {
        return INT64_MAX;
    }
    return range_mm + range_mm / INTEREST_HYSTERESIS_DIVISOR -
           gap_mm(sim, character, characters_find(&sim->characters, character->target));
}

bool follow_is_lost(const struct sim *sim, const struct character *character)
{
    return slack_mm(sim, character) < 0;
}

static int64_t top_speed_mm_s(const path_queue *paths, int64_t now_ms)
{
    int64_t top_mm_s = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const struct motion *motion = &paths->items[i].motion;
        top_mm_s =
            motion_end_ms(motion) > now_ms ? max_i64(top_mm_s, motion->speed_mm_s) : top_mm_s;
    }
    return top_mm_s;
}

int64_t follow_review_ms(const struct sim *sim, const struct character *character)
{
    int64_t left_mm = slack_mm(sim, character);
    if (left_mm == INT64_MAX || left_mm < 0) {
        return left_mm < 0 ? sim->now_ms : NEVER_MS;
    }
    const struct character *target = characters_find(&sim->characters, character->target);
    int64_t parting_mm_s = top_speed_mm_s(&character->paths, sim->now_ms) +
                           top_speed_mm_s(&target->paths, sim->now_ms);
    return parting_mm_s == 0
               ? NEVER_MS
               : sim->now_ms + max_i64(left_mm * MS_PER_S / parting_mm_s, INTEREST_REVIEW_MS);
}

void follow_aim(struct sim *sim, struct character *character, int64_t start_ms)
{
    const struct character *target = characters_find(&sim->characters, character->target);
    const path_queue *paths = &target->paths;
    int64_t arrival_ms = max_i64(path_queue_end_ms(paths), start_ms);
    if (are_both_solid(sim, character, target)) {
        // The follower cannot pass the target's stand, so it aims no farther.
        arrival_ms =
            min_i64(arrival_ms, max_i64(target->crowding.reserved_ms, start_ms + LEAST_AHEAD_MS));
    }
    character->goal_ms = min_i64(arrival_ms, start_ms + AIM_AHEAD_MS);
    character->goal = path_queue_position(paths, character->goal_ms);
}

void follow_fit(const struct character *character, struct path *path)
{
    int64_t short_mm = distance3_mm(path_end(path), character->goal);
    if (short_mm <= character->distance_mm) {
        path->status = STATUS_REACHED;
        path_shorten(path, character->distance_mm - short_mm);
    }
    int64_t length_mm = path_length_mm(path);
    int64_t duration_ms = character->goal_ms - path->motion.start_ms;
    if (length_mm < DEAD_BAND_MM) {
        path_shorten(path, DEAD_BAND_MM * 2);
    } else if (duration_ms > 0) {
        int64_t speed_mm_s = length_mm * MS_PER_S / duration_ms + 1;
        path_set_speed(path, (int32_t)min_i64(speed_mm_s, character->speed_mm_s));
    }
}

int64_t follow_retry_ms(const struct sim *sim, const struct character *character)
{
    const path_queue *paths = &characters_find(&sim->characters, character->target)->paths;
    if (path_queue_end_ms(paths) <= character->goal_ms &&
        point3_equal(path_end(&ARRAY_LAST(*paths)), character->goal)) {
        return NEVER_MS;
    }
    return max_i64(character->goal_ms - OVERLAP_MS, sim->now_ms + SHORTEST_INTERVAL_MS);
}

void follow_notify(struct sim *sim, const struct character *target)
{
    for (size_t i = 0; i < target->followers.count; i++) {
        struct character *follower = characters_find(&sim->characters, target->followers.items[i]);
        // A follower that is searching looks at its target again when the search ends.
        if (follower->search == 0 && !follower->pinned) {
            bool rests = path_queue_end_ms(&follower->paths) <= sim->now_ms && !follower->cut_off;
            int64_t pause_ms = rests ? 0 : SHORTEST_INTERVAL_MS;
            int64_t due_ms = max_i64(sim->now_ms, follower->planned_ms + pause_ms);
            follower->retry_ms = min_i64(follower->retry_ms, due_ms);
        }
        follower->check_ms = min_i64(follower->check_ms, follow_review_ms(sim, follower));
        characters_schedule(&sim->characters, follower);
    }
}
