#include "sim/core/characters.h"

#include <string.h>

// Where the id stands in `by_id`, or would stand.
static size_t rank_of(const struct roster *roster, uint32_t id)
{
    size_t rank = 0;
    ARRAY_BISECT(roster->by_id, rank, roster->by_id.items[rank].id < id);
    return rank;
}

static struct roster_entry *find_entry(const struct roster *roster, uint32_t id)
{
    size_t rank = rank_of(roster, id);
    bool found = rank < roster->by_id.count && roster->by_id.items[rank].id == id;
    return found ? &roster->by_id.items[rank] : NULL;
}

struct character *roster_find(const struct roster *roster, uint32_t id)
{
    const struct roster_entry *entry = find_entry(roster, id);
    return entry ? entry->character : NULL;
}

struct character *roster_find_next(const struct roster *roster, uint32_t id, size_t *rank)
{
    if (*rank >= roster->by_id.count || roster->by_id.items[*rank].id != id) {
        *rank = rank_of(roster, id);
    }
    bool found = *rank < roster->by_id.count && roster->by_id.items[*rank].id == id;
    return found ? roster->by_id.items[(*rank)++].character : NULL;
}

// One who comes back may find the entry that it left.
static struct roster_entry *make_entry(struct roster *roster, uint32_t id)
{
    size_t rank = rank_of(roster, id);
    if (!find_entry(roster, id)) {
        ARRAY_INSERT(roster->by_id, rank, (struct roster_entry){.id = id});
    }
    return &roster->by_id.items[rank];
}

struct character *roster_add(struct roster *roster, uint32_t id)
{
    struct character *character = memory_alloc(1, sizeof *character);
    character->id = id;
    character->next_seq = 1;
    character->alarm_ms = NEVER_MS;
    character->retry_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    character->closure_ms = NEVER_MS;
    if (roster->free_slots.count > 0) {
        character->slot = roster->free_slots.items[--roster->free_slots.count];
    } else {
        character->slot = (uint32_t)roster->by_slot.count;
        ARRAY_PUSH(roster->by_slot, NULL);
    }
    roster->by_slot.items[character->slot] = character;
    make_entry(roster, id)->character = character;
    roster->count++;
    return character;
}

void character_finish(struct character *character)
{
    itinerary_finish(&character->walks);
    ARRAY_FREE(character->data);
    ARRAY_FREE(character->marks);
    ARRAY_FREE(character->followers);
}

static void destroy_character(struct character *character)
{
    if (character) {
        character_finish(character);
        free(character);
    }
}

static void drop_empty_entries(struct roster *roster)
{
    size_t kept = 0;
    for (size_t i = 0; i < roster->by_id.count; i++) {
        if (roster->by_id.items[i].character) {
            roster->by_id.items[kept++] = roster->by_id.items[i];
        }
    }
    roster->by_id.count = kept;
}

void roster_remove(struct roster *roster, struct character *character)
{
    struct timer none = {.due_ms = NEVER_MS, .item = character->slot};
    timers_set(&roster->timers, none);
    timers_set(&roster->deadlines, none);
    tile_index_remove(&roster->places, character->slot);
    roster->by_slot.items[character->slot] = NULL;
    ARRAY_PUSH(roster->free_slots, character->slot);
    find_entry(roster, character->id)->character = NULL;
    destroy_character(character);
    roster->count--;
    if (roster->by_id.count > 2 * roster->count) {
        drop_empty_entries(roster);
    }
}

void roster_finish(struct roster *roster)
{
    for (size_t i = 0; i < roster->by_slot.count; i++) {
        destroy_character(roster->by_slot.items[i]);
    }
    ARRAY_FREE(roster->by_id);
    ARRAY_FREE(roster->by_slot);
    ARRAY_FREE(roster->free_slots);
    tile_index_finish(&roster->places);
    timers_finish(&roster->timers);
    timers_finish(&roster->deadlines);
    tile_set_finish(&roster->tiles);
    ARRAY_FREE(roster->found);
}

void tile_set_add_walk(struct tile_set *set, const struct walk *walk, int32_t radius_mm,
                       int64_t from_ms, int64_t until_ms)
{
    // A mitred corner reaches 1.42 radii.
    int32_t margin_mm = radius_mm + radius_mm / 2 + 2;
    const struct motion *motion = &walk->motion;
    until_ms = min_i64(until_ms, MOTION_TIME_LIMIT_MS);
    struct point2 from = plan_of(motion_position(motion, from_ms));
    size_t last = walk_next_point(walk, until_ms);
    for (size_t i = walk_next_point(walk, from_ms); i < last; i++) {
        struct point2 to = plan_of(motion->points.items[i]);
        tile_set_add_segment(set, from, to, margin_mm);
        from = to;
    }
    tile_set_add_segment(set, from, plan_of(motion_position(motion, until_ms)), margin_mm);
}

void tile_set_add_itinerary(struct tile_set *set, const itinerary *walks, int32_t radius_mm,
                            int64_t from_ms)
{
    for (size_t i = 0; i < walks->count; i++) {
        tile_set_add_walk(set, &walks->items[i], radius_mm, from_ms, itinerary_until_ms(walks, i));
    }
}

void roster_place(struct roster *roster, const struct character *character, int64_t time_ms)
{
    tile_set_clear(&roster->tiles);
    tile_set_add_itinerary(&roster->tiles, &character->walks, character->radius_mm, time_ms);
    tile_index_put(&roster->places, character->slot, &roster->tiles);
}

void roster_near(struct roster *roster, const struct tile_set *tiles, character_list *near)
{
    tile_index_find(&roster->places, tiles, &roster->found);
    near->count = 0;
    for (size_t i = 0; i < roster->found.count; i++) {
        ARRAY_PUSH(*near, roster->by_slot.items[roster->found.items[i]]);
    }
}

void roster_schedule(struct roster *roster, const struct character *character)
{
    int64_t due_ms = min_i64(character->alarm_ms, character->retry_ms);
    timers_set(&roster->timers, (struct timer){due_ms, character->slot, character->id});
    int64_t deadline_ms = min_i64(character->deadline_ms, character->closure_ms);
    timers_set(&roster->deadlines, (struct timer){deadline_ms, character->slot, character->id});
}
