#include "sim/movement/contact_prediction.h"

enum {
    // A walker is tested against patrols this far ahead at a time.
    PATROL_HORIZON_MS = 15 * 1000,
    // However busy it is, the server acts this long before a contact.
    DEADLINE_MS = 10,
    // One who is no deeper than this in an object's margin only touches it.
    TOUCH_MM = 20,
    // A test costs as much again for each so many corners of the object.
    SPOKES_PER_TEST = 12,
};

static const struct outlook CLEAR = {{NEVER_MS, 0}, NEVER_MS, NEVER_MS, NEVER_MS, NEVER_MS};

static int64_t tests_for(const struct shape *shape)
{
    return 1 + (int64_t)shape->spokes.count / SPOKES_PER_TEST;
}

int64_t lookout_object_ms(struct sim *sim, const struct character *character,
                          const struct walk *walk, uint32_t object, int64_t from_ms,
                          int64_t until_ms)
{
    struct contact_agent agent = {
        .path = &walk->motion,
        .radius_mm = character->radius_mm,
        .headroom_mm = sim->world->height_mm,
    };
    struct contact_body body = object_body(objects_get(&sim->objects, object));
    workload_add(&sim->workload, WORK_CONTACT_TEST, tests_for(body.obstacle.shape));
    return contact_first_ms(&sim->scratch.outline, &agent, &body, from_ms, until_ms);
}

// Leaves in `sim->scratch.objects` those on the scratch tiles that may reach into `walked`.
static void find_objects(struct sim *sim, const struct character *character, struct bounds walked)
{
    index_array *ids = &sim->scratch.objects;
    tile_index_find(&sim->objects.places, &sim->scratch.tiles, ids);
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED, (int64_t)ids->count);
    walked = bounds_grown(walked, 2 * character->radius_mm);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        ids->items[kept] = ids->items[i];
        kept += bounds_meet(object_territory(objects_get(&sim->objects, ids->items[i])), walked);
    }
    ids->count = kept;
    index_array_sort(ids);
}

static void find_objects_near(struct sim *sim, const struct character *character,
                              const struct walk *walk, int64_t from_ms, int64_t until_ms)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_walk(&scratch->tiles, walk, character->radius_mm, from_ms, until_ms);
    find_objects(sim, character, walk->motion.bounds);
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

void lookout_list_patrols(struct sim *sim, const struct character *character,
                          const struct walk *walk, index_array *patrols)
{
    find_objects_near(sim, character, walk, walk->motion.start_ms, NEVER_MS);
    patrols->count = 0;
    for (size_t i = 0; i < sim->scratch.objects.count; i++) {
        if (object_patrols(objects_get(&sim->objects, sim->scratch.objects.items[i]))) {
            ARRAY_PUSH(*patrols, sim->scratch.objects.items[i]);
        }
    }
}

struct contact lookout_walk(struct sim *sim, const struct character *character,
                            const struct walk *walk, int64_t from_ms, int64_t until_ms)
{
    find_objects_near(sim, character, walk, from_ms, until_ms);
    struct contact first = {NEVER_MS, 0};
    for (size_t i = 0; i < sim->scratch.objects.count; i++) {
        uint32_t object = sim->scratch.objects.items[i];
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

bool lookout_jump_crosses(struct sim *sim, const struct character *character, struct point3 from,
                          struct point3 to)
{
    struct walk *jump = &sim->scratch.probe;
    struct point3 points[] = {from, to};
    walk_set(jump, (struct motion_plan){0, MOTION_DEFAULT_SPEED_MM_S, points, 2}, NULL);
    find_objects_near(sim, character, jump, 0, NEVER_MS);
    workload_add(&sim->workload, WORK_CONTACT_TEST, (int64_t)sim->scratch.objects.count);
    for (size_t i = 0; i < sim->scratch.objects.count; i++) {
        const struct object *object = objects_get(&sim->objects, sim->scratch.objects.items[i]);
        struct contact_body body = object_body(object);
        body = (struct contact_body){.obstacle = contact_obstacle_at(&body, sim->now_ms)};
        // A contact is acted on in its millisecond, in which a patrol comes a little nearer.
        int32_t touch_mm =
            TOUCH_MM + (object_patrols(object) ? object->patrol.speed_mm_s : 0) / 500;
        struct contact_agent agent = {&jump->motion, character->radius_mm - touch_mm,
                                      sim->world->height_mm};
        if (contact_first_ms(&sim->scratch.outline, &agent, &body, 0, 0) == CONTACT_NEVER &&
            contact_first_ms(&sim->scratch.outline, &agent, &body, 0, NEVER_MS) != CONTACT_NEVER) {
            return true;
        }
    }
    return false;
}

// A character can leave a slow patrol's way at the last moment, by backing off at 45 degrees. A
// faster one must still be far enough off for it to walk out of the lane. For one that is only
// just catching up from behind, that is long before the contact.
static int64_t act_time_ms(const struct sim *sim, const struct character *character,
                           const struct object *object, int64_t contact_ms)
{
    int64_t act_ms = contact_ms - SIM_REPLAN_LEAD_MS;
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
        act_ms -= SIM_REPLAN_LEAD_MS;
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
        outlook->deadline_ms = min_i64(outlook->deadline_ms, horizon_ms - DEADLINE_MS);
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
    // One who stands under an object that is still gets no deeper by waiting.
    if (object_patrols(object) || itinerary_end_ms(walks) > sim->now_ms) {
        outlook->deadline_ms =
            min_i64(outlook->deadline_ms, max_i64(act_ms, time_ms - DEADLINE_MS));
    }
    if (act_ms < outlook->act_ms ||
        (act_ms == outlook->act_ms && time_ms < outlook->contact.time_ms)) {
        outlook->contact = (struct contact){time_ms, id};
        outlook->act_ms = act_ms;
    }
}

// Is the character then on the ground of one of the scratch objects that patrols, but for that one?
static bool is_in_a_lane(const struct sim *sim, const struct character *character, int64_t time_ms,
                         uint32_t but_for)
{
    struct bounds covered = bounds_around(plan_of(itinerary_position(&character->walks, time_ms)),
                                          character->radius_mm);
    for (size_t i = 0; i < sim->scratch.objects.count; i++) {
        const struct object *object = objects_get(&sim->objects, sim->scratch.objects.items[i]);
        if (sim->scratch.objects.items[i] != but_for && object_patrols(object) &&
            bounds_meet(object_territory(object), covered)) {
            return true;
        }
    }
    return false;
}

// One who must wait for a patrol should decide that before it steps into the lane of another.
static void act_outside_lanes(const struct sim *sim, const struct character *character,
                              struct outlook *outlook)
{
    const struct object *object = objects_get(&sim->objects, outlook->contact.object);
    if (!object || !object_patrols(object) ||
        outlook->contact.time_ms > itinerary_end_ms(&character->walks)) {
        return;
    }
    int64_t earliest_ms = max_i64(outlook->contact.time_ms - LONGEST_GUARD_MS, sim->now_ms);
    while (outlook->act_ms > earliest_ms &&
           is_in_a_lane(sim, character, outlook->act_ms, outlook->contact.object)) {
        outlook->act_ms = max_i64(outlook->act_ms - SIM_REPLAN_LEAD_MS, earliest_ms);
    }
}

struct outlook lookout_ahead(struct sim *sim, const struct character *character)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_itinerary(&scratch->tiles, &character->walks, character->radius_mm, sim->now_ms);
    struct bounds walked = BOUNDS_EMPTY;
    for (size_t i = 0; i < character->walks.count; i++) {
        walked = bounds_union(walked, character->walks.items[i].motion.bounds);
    }
    find_objects(sim, character, walked);
    struct outlook outlook = CLEAR;
    for (size_t i = 0; i < scratch->objects.count; i++) {
        consider(sim, character, scratch->objects.items[i], &outlook);
    }
    act_outside_lanes(sim, character, &outlook);
    return outlook;
}

int64_t lookout_earliest_at_ms(const struct sim *sim, const struct character *character,
                               struct bounds ground)
{
    struct point2 at = plan_of(itinerary_position(&character->walks, sim->now_ms));
    struct point2 nearest = {(int32_t)clamp_i64(at.x, ground.min.x, ground.max.x),
                             (int32_t)clamp_i64(at.z, ground.min.z, ground.max.z)};
    return sim->now_ms +
           fixed_sqrt(distance_squared(at, nearest)) * MS_PER_S / character->speed_mm_s;
}

// With no time for the test, the character's timer will make it, before the object can be reached.
static struct outlook assume_the_worst(const struct sim *sim, const struct character *character,
                                       const struct object *object)
{
    struct outlook outlook = CLEAR;
    outlook.act_ms = sim->now_ms;
    if (object_patrols(object) || itinerary_end_ms(&character->walks) > sim->now_ms) {
        struct bounds near = bounds_grown(object_territory(object), 2 * character->radius_mm);
        outlook.deadline_ms = lookout_earliest_at_ms(sim, character, near);
    }
    return outlook;
}

void lookout_warn(struct sim *sim, uint32_t object)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    const struct object *warned_of = objects_get(&sim->objects, object);
    tile_set_add_object(&scratch->tiles, warned_of);
    roster_near(&sim->roster, &scratch->tiles, &scratch->characters);
    bool is_crowded = !workload_has_room(&sim->workload, WORK_CONTACT_TEST,
                                         (int64_t)scratch->characters.count *
                                             tests_for(warned_of->obstacle.shape));
    for (size_t i = 0; i < scratch->characters.count; i++) {
        struct character *character = scratch->characters.items[i];
        if (character->pinned) {
            continue;
        }
        struct outlook outlook = CLEAR;
        itinerary_forget(&character->walks, sim->now_ms);
        if (is_crowded) {
            outlook = assume_the_worst(sim, character, warned_of);
        } else {
            consider(sim, character, object, &outlook);
        }
        int64_t alarm_ms = min_i64(outlook.act_ms, outlook.review_ms);
        if (alarm_ms != NEVER_MS) {
            character->alarm_ms = min_i64(character->alarm_ms, alarm_ms);
            character->deadline_ms = min_i64(character->deadline_ms, outlook.deadline_ms);
            roster_schedule(&sim->roster, character);
        }
    }
}
