#include "sim/movement/limit.h"

#include "sim/core/events.h"
#include "sim/movement/movement.h"
#include "sim/movement/reserving.h"

void limit_set(struct sim *sim, struct character *character, int32_t speed_mm_s,
               int32_t duration_ms)
{
    struct speed_limit old = character->replicated.limit;
    struct speed_limit limit = {0};
    if (duration_ms > 0) {
        limit = (struct speed_limit){speed_mm_s,
                                     min_i64(sim->now_ms + duration_ms, MOTION_TIME_LIMIT_MS)};
    }
    character->replicated.limit = limit;
    emit_character(sim, SIM_EVERYONE, character);
    bool is_same =
        (old.until_ms != 0) == (limit.until_ms != 0) && old.speed_mm_s == limit.speed_mm_s;
    if (is_same) {
        characters_schedule(&sim->characters, character);
        return;
    }
    // Those who sleep behind a rooted character may be able to ask it aside now.
    reserving_wake_sleepers(sim, character);
    movement_resume(sim, character, departure_at(character, REASON_SPEED, sim->now_ms));
}

void limit_review(struct sim *sim, struct character *character)
{
    if (character_limit_end_ms(character) <= sim->now_ms) {
        limit_set(sim, character, 0, 0);
    }
}
