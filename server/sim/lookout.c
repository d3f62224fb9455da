#include "sim/lookout.h"

enum {
    // A walker is tested against patrols this far ahead at a time.
    PATROL_HORIZON_MS = 15 * 1000,
};

static const struct outlook CLEAR = {{NEVER_MS, 0}, NEVER_MS, NEVER_MS, NEVER_MS};

int64_t lookout_object_ms(struct sim *sim, const struct character *character,
                          const struct walk *walk, uint32_t object, int64_t from_ms,
                          int64_t until_ms)
{
    struct contact_walker walker = {
        .path = &walk->motion,
        .radius_mm = character->radius_mm,
        .headroom_mm = sim->world->height_mm,
    };
    struct contact_body body = object_body(objects_get(&sim->objects, object));
    return contact_first_ms(&sim->scratch.outline, &walker, &body, from_ms, until_ms);
}

static void find_objects_near(struct sim *sim, const struct character *character,
                              const struct walk *walk, int64_t from_ms, int64_t until_ms)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_walk(&scratch->tiles, walk, character->radius_mm, from_ms, until_ms);
    tile_index_find(&sim->objects.places, &scratch->tiles, &scratch->objects);
}

bool lookout_is_obstructed(struct sim *sim, const struct character *character,
                           const struct walk *walk)
{
    int64_t from_ms = walk->motion.start_ms;
    find_objects_near(sim, character, walk, from_ms, NEVER_MS);
    for (size_t i = 0; i < sim->scratch.objects.count; i++) {
        uint32_t id = sim->scratch.objects.items[i];
        if (!object_patrols(objects_get(&sim->objects, id)) &&
            lookout_object_ms(sim, character, walk, id, from_ms, NEVER_MS) != NEVER_MS) {
            return true;
        }
    }
    return false;
}

struct contact lookout_walk(struct sim *sim, const struct character *character,
                            const struct walk *walk, int64_t from_ms, int64_t until_ms)
{
    struct scratch *scratch = &sim->scratch;
    find_objects_near(sim, character, walk, from_ms, until_ms);
    struct contact first = {NEVER_MS, 0};
    for (size_t i = 0; i < scratch->objects.count; i++) {
        uint32_t object = scratch->objects.items[i];
        int64_t time_ms = lookout_object_ms(sim, character, walk, object, from_ms,
                                            min_i64(until_ms, first.time_ms));
        if (time_ms < first.time_ms) {
            first = (struct contact){time_ms, object};
        }
    }
    return first;
}

struct contact lookout_standing(struct sim *sim, const struct character *character,
                                struct point3 at, int64_t from_ms, int64_t until_ms)
{
    struct walk *stand = &sim->scratch.probe;
    walk_set(stand, (struct motion_plan){from_ms, character->speed_mm_s, &at, 1}, NULL);
    return lookout_walk(sim, character, stand, from_ms, until_ms);
}

// A character can leave a slow patrol's way at the last moment, by backing off at 45 degrees. A
// faster one must still be far enough off for it to walk out of the lane. For one that is only
// just catching up from behind, that is long before the contact.
static int64_t act_time_ms(const struct sim *sim, const struct character *character,
                           const struct object *object, int64_t contact_ms)
{
    int64_t act_ms = contact_ms - SIM_GUARD_MS;
    int64_t speed_mm_s = object->patrol.speed_mm_s;
    if (!object_patrols(object) || speed_mm_s * 3 <= (int64_t)character->speed_mm_s * 2) {
        return max_i64(act_ms, sim->now_ms);
    }
    int64_t width_mm = object->obstacle.shape->reach_mm + 2 * (int64_t)character->radius_mm;
    int64_t room_mm = width_mm + width_mm * speed_mm_s / character->speed_mm_s;
    int64_t earliest_ms = max_i64(contact_ms - LONGEST_GUARD_MS, sim->now_ms);
    while (act_ms > earliest_ms &&
           plan_distance_mm(itinerary_position(&character->walks, act_ms),
                            motion_position(&object->patrol, act_ms)) < room_mm) {
        act_ms -= SIM_GUARD_MS;
    }
    return max_i64(act_ms, earliest_ms);
}

static void consider(struct sim *sim, const struct character *character, uint32_t id,
                     struct outlook *outlook)
{
    const itinerary *walks = &character->walks;
    const struct object *object = objects_get(&sim->objects, id);
    int64_t horizon_ms = NEVER_MS;
    if (object_patrols(object) && itinerary_end_ms(walks) > sim->now_ms + PATROL_HORIZON_MS) {
        horizon_ms = sim->now_ms + PATROL_HORIZON_MS;
        outlook->review_ms = horizon_ms - LONGEST_GUARD_MS;
    }
    int64_t time_ms = NEVER_MS;
    for (size_t i = 0; i < walks->count && time_ms == NEVER_MS; i++) {
        const struct walk *walk = &walks->items[i];
        time_ms =
            lookout_object_ms(sim, character, walk, id, max_i64(sim->now_ms, walk->motion.start_ms),
                              min_i64(horizon_ms, itinerary_until_ms(walks, i)));
    }
    if (time_ms == NEVER_MS) {
        return;
    }
    int64_t act_ms = act_time_ms(sim, character, object, time_ms);
    if (time_ms > itinerary_end_ms(walks) + SETTLE_MS) {
        act_ms = max_i64(act_ms, itinerary_end_ms(walks));
    }
    outlook->first_ms = min_i64(outlook->first_ms, time_ms);
    if (act_ms < outlook->act_ms ||
        (act_ms == outlook->act_ms && time_ms < outlook->contact.time_ms)) {
        outlook->contact = (struct contact){time_ms, id};
        outlook->act_ms = act_ms;
    }
}

struct outlook lookout_ahead(struct sim *sim, const struct character *character)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_itinerary(&scratch->tiles, &character->walks, character->radius_mm, sim->now_ms);
    tile_index_find(&sim->objects.places, &scratch->tiles, &scratch->objects);
    struct outlook outlook = CLEAR;
    for (size_t i = 0; i < scratch->objects.count; i++) {
        consider(sim, character, scratch->objects.items[i], &outlook);
    }
    return outlook;
}

void lookout_warn(struct sim *sim, uint32_t object)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_object(&scratch->tiles, objects_get(&sim->objects, object));
    roster_near(&sim->roster, &scratch->tiles, &scratch->characters);
    for (size_t i = 0; i < scratch->characters.count; i++) {
        struct character *character = scratch->characters.items[i];
        struct outlook outlook = CLEAR;
        itinerary_forget(&character->walks, sim->now_ms);
        consider(sim, character, object, &outlook);
        int64_t alarm_ms = min_i64(outlook.act_ms, outlook.review_ms);
        if (alarm_ms < character->alarm_ms) {
            character->alarm_ms = alarm_ms;
            roster_schedule(&sim->roster, character);
        }
    }
}
