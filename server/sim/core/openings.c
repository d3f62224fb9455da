#include "sim/core/openings.h"

#include "sim/core/context.h"

enum {
    FIRST_PAUSE_MS = 250,
    PAUSE_DOUBLINGS = 3,
};

void openings_await(struct sim *sim, struct character *character, struct bounds blockers)
{
    if (!character->awaits_opening) {
        character->awaits_opening = true;
        character->waiter_index = (uint32_t)sim->waiters.count;
        ARRAY_PUSH(sim->waiters, (struct waiter){.character = character});
    }
    character->blockers = blockers;
    // The planner grows an object by the radius, and a mitred corner reaches 1.42 radii.
    sim->waiters.items[character->waiter_index].blockers =
        bounds_grown(blockers, 2 * character->replicated.radius_mm);
}

void openings_forget(struct sim *sim, struct character *character)
{
    if (character->awaits_opening) {
        struct waiter last = sim->waiters.items[--sim->waiters.count];
        last.character->waiter_index = character->waiter_index;
        sim->waiters.items[character->waiter_index] = last;
        character->awaits_opening = false;
        character->crowding.awaits_others = false;
    }
}

void openings_retry(const struct sim *sim, struct character *character)
{
    int64_t pause_ms = FIRST_PAUSE_MS << min_i64(character->failed_retries, PAUSE_DOUBLINGS);
    int64_t due_ms = max_i64(sim->now_ms, character->planned_ms + pause_ms);
    character->retry_ms = min_i64(character->retry_ms, due_ms);
}

static void announce(struct sim *sim, struct bounds ground, struct object_filter filter,
                     bool is_for_crowd)
{
    // Going backwards, a waiter that is dropped gives its place to one that has been seen.
    for (size_t i = sim->waiters.count; i-- > 0;) {
        if (!bounds_meet(sim->waiters.items[i].blockers, ground)) {
            continue;
        }
        struct character *character = sim->waiters.items[i].character;
        if ((is_for_crowd && !character->crowding.awaits_others) ||
            !filter_blocks(filter, character->replicated.filter)) {
            continue;
        }
        if (character->search != 0 || character->exit_search != 0) {
            character->opened = bounds_union(character->opened, ground);
        } else {
            openings_forget(sim, character);
            openings_retry(sim, character);
            characters_schedule(&sim->characters, character);
        }
    }
}

void openings_announce(struct sim *sim, struct bounds ground)
{
    announce(sim, ground, (struct object_filter){0}, false);
}

void openings_announce_object(struct sim *sim, struct bounds ground, struct object_filter filter)
{
    announce(sim, ground, filter, false);
}

void openings_announce_to_crowd(struct sim *sim, struct bounds ground, uint32_t layer)
{
    announce(sim, ground, (struct object_filter){.has_layer = true, .layer = layer}, true);
}

void openings_begin_search(struct sim *sim, struct character *character)
{
    character->opened = BOUNDS_EMPTY;
    character->search_paint = sim->paints.last_number;
    openings_await(sim, character, EVERYWHERE);
}

void openings_end_search(const struct sim *sim, struct character *character)
{
    if (character->awaits_opening &&
        bounds_meet(sim->waiters.items[character->waiter_index].blockers, character->opened)) {
        openings_retry(sim, character);
    }
}
