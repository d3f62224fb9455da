#include "sim/core/characters.h"

#include "sim/sim.h"

#include <string.h>

// Where the id stands in `by_id`, or would stand.
static size_t rank_of(const struct characters *characters, uint32_t id)
{
    size_t rank = 0;
    ARRAY_BISECT(characters->by_id, rank, characters->by_id.items[rank].id < id);
    return rank;
}

static struct characters_entry *find_entry(const struct characters *characters, uint32_t id)
{
    size_t rank = rank_of(characters, id);
    bool found = rank < characters->by_id.count && characters->by_id.items[rank].id == id;
    return found ? &characters->by_id.items[rank] : NULL;
}

struct character *characters_find(const struct characters *characters, uint32_t id)
{
    const struct characters_entry *entry = find_entry(characters, id);
    return entry ? entry->character : NULL;
}

struct character *characters_find_next(const struct characters *characters, uint32_t id,
                                       size_t *rank)
{
    if (*rank >= characters->by_id.count || characters->by_id.items[*rank].id != id) {
        *rank = rank_of(characters, id);
    }
    bool found = *rank < characters->by_id.count && characters->by_id.items[*rank].id == id;
    return found ? characters->by_id.items[(*rank)++].character : NULL;
}

// A character that comes back may find the entry that it left.
static struct characters_entry *make_entry(struct characters *characters, uint32_t id)
{
    size_t rank = rank_of(characters, id);
    if (!find_entry(characters, id)) {
        ARRAY_INSERT(characters->by_id, rank, (struct characters_entry){.id = id});
    }
    return &characters->by_id.items[rank];
}

struct character *characters_add(struct characters *characters, uint32_t id)
{
    struct character *character = memory_alloc(1, sizeof *character);
    character->id = id;
    character->next_seq = 1;
    character->check_ms = NEVER_MS;
    character->retry_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    character->closure_ms = NEVER_MS;
    character->in_range_ms = NEVER_MS;
    character->facing_ms = NEVER_MS;
    character->sensing.due_ms = NEVER_MS;
    character->crowding = CROWDING_NONE;
    if (characters->free_slots.count > 0) {
        character->slot = characters->free_slots.items[--characters->free_slots.count];
    } else {
        character->slot = (uint32_t)characters->by_slot.count;
        ARRAY_PUSH(characters->by_slot, NULL);
    }
    characters->by_slot.items[character->slot] = character;
    make_entry(characters, id)->character = character;
    characters->count++;
    return character;
}

void character_finish(struct character *character)
{
    path_queue_finish(&character->paths);
    replicated_finish(&character->replicated);
    ARRAY_FREE(character->markers);
    ARRAY_FREE(character->followers);
    ARRAY_FREE(character->via.places);
    ARRAY_FREE(character->sensing.inside);
}

static void destroy_character(struct character *character)
{
    if (character) {
        character_finish(character);
        free(character);
    }
}

static void drop_empty_entries(struct characters *characters)
{
    size_t kept = 0;
    for (size_t i = 0; i < characters->by_id.count; i++) {
        if (characters->by_id.items[i].character) {
            characters->by_id.items[kept++] = characters->by_id.items[i];
        }
    }
    characters->by_id.count = kept;
}

void characters_remove(struct characters *characters, struct character *character)
{
    struct timer none = {.due_ms = NEVER_MS, .item = character->slot};
    timers_set(&characters->timers, none);
    timers_set(&characters->deadlines, none);
    spatial_hash_remove(&characters->by_place, character->slot);
    reservations_remove(&characters->reservations, character);
    characters->by_slot.items[character->slot] = NULL;
    ARRAY_PUSH(characters->free_slots, character->slot);
    find_entry(characters, character->id)->character = NULL;
    destroy_character(character);
    characters->count--;
    if (characters->by_id.count > 2 * characters->count) {
        drop_empty_entries(characters);
    }
}

void characters_finish(struct characters *characters)
{
    for (size_t i = 0; i < characters->by_slot.count; i++) {
        destroy_character(characters->by_slot.items[i]);
    }
    ARRAY_FREE(characters->by_id);
    ARRAY_FREE(characters->by_slot);
    ARRAY_FREE(characters->free_slots);
    spatial_hash_finish(&characters->by_place);
    reservations_finish(&characters->reservations);
    timers_finish(&characters->timers);
    timers_finish(&characters->deadlines);
    tile_set_finish(&characters->tiles);
    ARRAY_FREE(characters->found);
}

void tile_set_add_path(struct tile_set *set, const struct path *path, int32_t radius_mm,
                       int64_t from_ms, int64_t until_ms)
{
    // A mitred corner reaches 1.42 radii.
    int32_t margin_mm = radius_mm + radius_mm / 2 + 2;
    const struct motion *motion = &path->motion;
    until_ms = min_i64(until_ms, MOTION_TIME_LIMIT_MS);
    struct point2 from = xz_of(motion_position(motion, from_ms));
    size_t last = path_next_point(path, until_ms);
    for (size_t i = path_next_point(path, from_ms); i < last; i++) {
        struct point2 to = xz_of(motion->points.items[i]);
        tile_set_add_segment(set, from, to, margin_mm);
        from = to;
    }
    tile_set_add_segment(set, from, xz_of(motion_position(motion, until_ms)), margin_mm);
}

void tile_set_add_path_queue(struct tile_set *set, const path_queue *paths, int32_t radius_mm,
                             int64_t from_ms)
{
    for (size_t i = 0; i < paths->count; i++) {
        tile_set_add_path(set, &paths->items[i], radius_mm, from_ms, path_queue_until_ms(paths, i));
    }
}

void characters_place(struct characters *characters, const struct character *character,
                      int64_t time_ms)
{
    tile_set_clear(&characters->tiles);
    tile_set_add_path_queue(&characters->tiles, &character->paths, character->replicated.radius_mm,
                            time_ms);
    spatial_hash_put(&characters->by_place, character->slot, &characters->tiles);
}

void characters_near(struct characters *characters, const struct tile_set *tiles,
                     character_list *near)
{
    spatial_hash_find(&characters->by_place, tiles, &characters->found);
    near->count = 0;
    for (size_t i = 0; i < characters->found.count; i++) {
        ARRAY_PUSH(*near, characters->by_slot.items[characters->found.items[i]]);
    }
}

void characters_schedule(struct characters *characters, const struct character *character)
{
    const struct crowding *crowding = &character->crowding;
    // These two happen at their exact millisecond, however busy the simulation is.
    int64_t exact_ms = min_i64(character_limit_end_ms(character), character->sensing.due_ms);
    int64_t due_ms = min_i64(min_i64(character->check_ms, character->retry_ms),
                             min_i64(crowding->review_ms, crowding->overlap_ms));
    due_ms = min_i64(due_ms, min_i64(exact_ms, character->facing_ms));
    timers_set(&characters->timers, (struct timer){due_ms, character->slot, character->id});
    // A character that cannot renew must be told to stop in time for its peers to hear of it.
    int64_t renewed_by_ms =
        character->is_ghost
            ? crowding->review_ms
            : max_i64(crowding->renewal_ms, crowding->reserved_ms - SIM_REPLAN_LEAD_MS);
    int64_t deadline_ms = min_i64(character->deadline_ms, character->closure_ms);
    deadline_ms = min_i64(deadline_ms, min_i64(crowding->conflict_ms, renewed_by_ms));
    deadline_ms = min_i64(deadline_ms, min_i64(crowding->overlap_ms, exact_ms));
    timers_set(&characters->deadlines, (struct timer){deadline_ms, character->slot, character->id});
}
