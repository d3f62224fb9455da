#include "sim/movement/contact_prediction.h"

#include "sim/core/pace.h"

enum {
    // A walking character is tested against patrols this far ahead at a time.
    PATROL_HORIZON_MS = 15 * 1000,
    // However busy it is, the server acts this long before a contact.
    DEADLINE_MS = 10,
    // A character that is no deeper than this in an object's margin only touches it.
    TOUCH_MM = 20,
    // If an object lands among no more than these, none of them waits to be pushed.
    SMALL_CROWD = 200,
};

static const struct prediction CLEAR = {{NEVER_MS, 0}, NEVER_MS, NEVER_MS, NEVER_MS, NEVER_MS};

int64_t predict_contact_ms(struct sim *sim, const struct character *character,
                           const struct path *path, uint32_t object, int64_t from_ms,
                           int64_t until_ms)
{
    struct contact_agent agent = {
        .path = &path->motion,
        .radius_mm = character->replicated.radius_mm,
        .headroom_mm = sim->world->height_mm,
    };
    struct mover mover = object_mover(objects_get(&sim->objects, object));
    if (!filter_blocks(mover.obstacle.filter, character->replicated.filter)) {
        return NEVER_MS;
    }
    workload_add(&sim->workload, WORK_CONTACT_TEST, object_contact_tests(mover.obstacle.shape));
    return contact_first_ms(&sim->scratch.outline, &agent, &mover, from_ms, until_ms);
}

// Returns the objects on the tiles that block the character and may reach into `walked`, in
// ascending order. The list is valid until the next call.
static const index_array *find_objects(struct sim *sim, const struct character *character,
                                       const struct tile_set *tiles, struct bounds walked)
{
    index_array *ids = &sim->scratch.objects;
    object_index_find_blockers(sim, tiles,
                               bounds_grown(walked, 2 * character->replicated.radius_mm),
                               character->replicated.filter, ids);
    return ids;
}

static const index_array *find_objects_near(struct sim *sim, const struct character *character,
                                            const struct path *path, int64_t from_ms,
                                            int64_t until_ms)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_path(&scratch->tiles, path, character->replicated.radius_mm, from_ms, until_ms);
    return find_objects(sim, character, &scratch->tiles, path->motion.bounds);
}

bool predict_is_obstructed(struct sim *sim, const struct character *character,
                           const struct path *path)
{
    int64_t from_ms = path->motion.start_ms;
    const index_array *near = find_objects_near(sim, character, path, from_ms, NEVER_MS);
    for (size_t i = 0; i < near->count; i++) {
        uint32_t id = near->items[i];
        if (!object_patrols(objects_get(&sim->objects, id)) &&
            predict_contact_ms(sim, character, path, id, from_ms, NEVER_MS) != NEVER_MS) {
            return true;
        }
    }
    return false;
}

index_array predict_list_patrols(struct sim *sim, const struct character *character,
                                 const struct path *path)
{
    const index_array *near =
        find_objects_near(sim, character, path, path->motion.start_ms, NEVER_MS);
    index_array patrols = {0};
    for (size_t i = 0; i < near->count; i++) {
        if (object_patrols(objects_get(&sim->objects, near->items[i]))) {
            ARRAY_PUSH(patrols, near->items[i]);
        }
    }
    return patrols;
}

struct contact predict_on_path(struct sim *sim, const struct character *character,
                               const struct path *path, int64_t from_ms, int64_t until_ms)
{
    const index_array *near = find_objects_near(sim, character, path, from_ms, until_ms);
    struct contact first = {NEVER_MS, 0};
    for (size_t i = 0; i < near->count; i++) {
        uint32_t object = near->items[i];
        int64_t time_ms = predict_contact_ms(sim, character, path, object, from_ms,
                                             min_i64(until_ms, first.time_ms));
        if (time_ms < first.time_ms) {
            first = (struct contact){time_ms, object};
        }
    }
    return first;
}

struct contact predict_standing(struct sim *sim, const struct character *character,
                                struct point3 at, int64_t from_ms, int64_t until_ms)
{
    struct path *stand = &sim->scratch.probe;
    path_set(stand, (struct motion_spec){from_ms, character->speed_mm_s, &at, 1}, NULL);
    return predict_on_path(sim, character, stand, from_ms, until_ms);
}

bool predict_jump_crosses(struct sim *sim, const struct character *character, struct point3 from,
                          struct point3 to)
{
    struct path *jump = &sim->scratch.probe;
    struct point3 points[] = {from, to};
    path_set(jump, (struct motion_spec){0, MOTION_DEFAULT_SPEED_MM_S, points, 2}, NULL);
    const index_array *near = find_objects_near(sim, character, jump, 0, NEVER_MS);
    workload_add(&sim->workload, WORK_CONTACT_TEST, (int64_t)near->count);
    for (size_t i = 0; i < near->count; i++) {
        const struct object *object = objects_get(&sim->objects, near->items[i]);
        struct mover mover = object_mover(object);
        mover = (struct mover){.obstacle = mover_obstacle_at(&mover, sim->now_ms)};
        // A contact is acted on in its millisecond, in which a patrol comes a little nearer.
        int32_t touch_mm =
            TOUCH_MM + (object_patrols(object) ? object->patrol.speed_mm_s : 0) / 500;
        struct contact_agent agent = {&jump->motion, character->replicated.radius_mm - touch_mm,
                                      sim->world->height_mm};
        if (contact_first_ms(&sim->scratch.outline, &agent, &mover, 0, 0) == CONTACT_NEVER &&
            contact_first_ms(&sim->scratch.outline, &agent, &mover, 0, NEVER_MS) != CONTACT_NEVER) {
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
    int64_t own_mm_s = pace_of(sim->nav, character).speed_mm_s;
    if (!object_patrols(object) || speed_mm_s * 3 <= own_mm_s * 2) {
        return max_i64(act_ms, sim->now_ms);
    }
    int64_t width_mm =
        object->obstacle.shape->reach_mm + 2 * (int64_t)character->replicated.radius_mm;
    int64_t room_mm = width_mm + width_mm * speed_mm_s / own_mm_s;
    int64_t earliest_ms = max_i64(contact_ms - LONGEST_LEAD_MS, sim->now_ms);
    while (act_ms > earliest_ms &&
           xz_distance_mm(path_queue_position(&character->paths, act_ms),
                          motion_position(&object->patrol, act_ms)) < room_mm) {
        act_ms -= SIM_REPLAN_LEAD_MS;
    }
    return max_i64(act_ms, earliest_ms);
}

static void consider(struct sim *sim, const struct character *character, uint32_t id,
                     struct prediction *prediction)
{
    const path_queue *paths = &character->paths;
    const struct object *object = objects_get(&sim->objects, id);
    int64_t horizon_ms = NEVER_MS;
    if (object_patrols(object) && path_queue_end_ms(paths) > sim->now_ms + PATROL_HORIZON_MS) {
        horizon_ms = sim->now_ms + PATROL_HORIZON_MS;
        prediction->review_ms = horizon_ms - LONGEST_LEAD_MS;
        prediction->deadline_ms = min_i64(prediction->deadline_ms, horizon_ms - DEADLINE_MS);
    }
    int64_t time_ms = NEVER_MS;
    for (size_t i = 0; i < paths->count && time_ms == NEVER_MS; i++) {
        const struct path *path = &paths->items[i];
        time_ms = predict_contact_ms(sim, character, path, id,
                                     max_i64(sim->now_ms, path->motion.start_ms),
                                     min_i64(horizon_ms, path_queue_until_ms(paths, i)));
    }
    if (time_ms == NEVER_MS) {
        return;
    }
    int64_t act_ms = act_time_ms(sim, character, object, time_ms);
    if (time_ms > path_queue_end_ms(paths) + SETTLE_MS) {
        act_ms = max_i64(act_ms, path_queue_end_ms(paths));
    }
    act_ms = max_i64(path_queue_takeoff_ms(paths, act_ms), sim->now_ms);
    prediction->first_ms = min_i64(prediction->first_ms, time_ms);
    // A character that stands under an object that is still gets no deeper by waiting.
    if (object_patrols(object) || path_queue_end_ms(paths) > sim->now_ms) {
        prediction->deadline_ms =
            min_i64(prediction->deadline_ms,
                    max_i64(act_ms, path_queue_takeoff_ms(paths, time_ms - DEADLINE_MS)));
    }
    if (act_ms < prediction->act_ms ||
        (act_ms == prediction->act_ms && time_ms < prediction->contact.time_ms)) {
        prediction->contact = (struct contact){time_ms, id};
        prediction->act_ms = act_ms;
    }
}

// Is the character at that time on the ground of one of the patrols in `near`, other than
// `but_for`?
static bool is_in_a_lane(const struct sim *sim, const struct character *character, int64_t time_ms,
                         const index_array *near, uint32_t but_for)
{
    struct bounds covered = bounds_around(xz_of(path_queue_position(&character->paths, time_ms)),
                                          character->replicated.radius_mm);
    for (size_t i = 0; i < near->count; i++) {
        const struct object *object = objects_get(&sim->objects, near->items[i]);
        if (near->items[i] != but_for && object_patrols(object) &&
            bounds_meet(object_territory(object), covered)) {
            return true;
        }
    }
    return false;
}

// A character that must wait for a patrol should decide that before it steps into the lane of
// another.
static void act_outside_lanes(const struct sim *sim, const struct character *character,
                              const index_array *near, struct prediction *prediction)
{
    const struct object *object = objects_get(&sim->objects, prediction->contact.object);
    if (!object || !object_patrols(object) ||
        prediction->contact.time_ms > path_queue_end_ms(&character->paths)) {
        return;
    }
    int64_t earliest_ms = max_i64(prediction->contact.time_ms - LONGEST_LEAD_MS, sim->now_ms);
    while (prediction->act_ms > earliest_ms &&
           is_in_a_lane(sim, character, prediction->act_ms, near, prediction->contact.object)) {
        prediction->act_ms = max_i64(prediction->act_ms - SIM_REPLAN_LEAD_MS, earliest_ms);
    }
}

struct prediction predict_ahead(struct sim *sim, const struct character *character)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_path_queue(&scratch->tiles, &character->paths, character->replicated.radius_mm,
                            sim->now_ms);
    struct bounds walked = BOUNDS_EMPTY;
    for (size_t i = 0; i < character->paths.count; i++) {
        walked = bounds_union(walked, character->paths.items[i].motion.bounds);
    }
    const index_array *near = find_objects(sim, character, &scratch->tiles, walked);
    struct prediction prediction = CLEAR;
    for (size_t i = 0; i < near->count; i++) {
        consider(sim, character, near->items[i], &prediction);
    }
    act_outside_lanes(sim, character, near, &prediction);
    return prediction;
}

int64_t predict_earliest_at_ms(const struct sim *sim, const struct character *character,
                               struct bounds ground)
{
    struct point2 at = xz_of(path_queue_position(&character->paths, sim->now_ms));
    struct point2 nearest = {(int32_t)clamp_i64(at.x, ground.min.x, ground.max.x),
                             (int32_t)clamp_i64(at.z, ground.min.z, ground.max.z)};
    // An edge or a knockback may take the character faster than it walks.
    int64_t speed_mm_s =
        max_i64(character->speed_mm_s, path_queue_top_speed_mm_s(&character->paths, sim->now_ms));
    return sim->now_ms + fixed_sqrt(distance_squared(at, nearest)) * MS_PER_S / speed_mm_s;
}

// This stands in for the contact test when there is no time for it. The character's timer then
// makes the test, before the character can reach the object.
static struct prediction assume_the_worst(const struct sim *sim, const struct character *character,
                                          const struct object *object)
{
    struct prediction prediction = CLEAR;
    prediction.act_ms = sim->now_ms;
    if (object_patrols(object) || path_queue_end_ms(&character->paths) > sim->now_ms) {
        struct bounds near =
            bounds_grown(object_territory(object), 2 * character->replicated.radius_mm);
        prediction.deadline_ms = predict_earliest_at_ms(sim, character, near);
    }
    return prediction;
}

static void keep_blocked(character_list *characters, const struct object *object)
{
    size_t kept = 0;
    for (size_t i = 0; i < characters->count; i++) {
        characters->items[kept] = characters->items[i];
        kept += filter_blocks(object->obstacle.filter, characters->items[i]->replicated.filter);
    }
    characters->count = kept;
}

void predict_for_edit(struct sim *sim, uint32_t object)
{
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    const struct object *edited = objects_get(&sim->objects, object);
    tile_set_add_object(&scratch->tiles, edited);
    characters_near(&sim->characters, &scratch->tiles, &scratch->characters);
    keep_blocked(&scratch->characters, edited);
    bool is_crowded = !workload_has_room(&sim->workload, WORK_CONTACT_TEST,
                                         (int64_t)scratch->characters.count *
                                             object_contact_tests(edited->obstacle.shape));
    for (size_t i = 0; i < scratch->characters.count; i++) {
        struct character *character = scratch->characters.items[i];
        if (character->pinned) {
            continue;
        }
        struct prediction prediction = CLEAR;
        path_queue_forget(&character->paths, sim->now_ms);
        if (is_crowded) {
            prediction = assume_the_worst(sim, character, edited);
        } else {
            consider(sim, character, object, &prediction);
        }
        if (scratch->characters.count <= SMALL_CROWD && prediction.first_ms <= sim->now_ms) {
            prediction.deadline_ms = sim->now_ms;
        }
        int64_t check_ms = min_i64(prediction.act_ms, prediction.review_ms);
        if (check_ms != NEVER_MS) {
            character->check_ms = min_i64(character->check_ms, check_ms);
            character->deadline_ms = min_i64(character->deadline_ms, prediction.deadline_ms);
            characters_schedule(&sim->characters, character);
        }
    }
}
