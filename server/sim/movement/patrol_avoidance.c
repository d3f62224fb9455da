#include "sim/movement/patrol_avoidance.h"

enum {
    // How far ahead a plan looks for patrols, and for the one that was last in the way. A fresh
    // walk must never be due for a replan already.
    NEAR_MS = LONGEST_LEAD_MS + 300,
    FAR_MS = PASSAGE_MS,
    // A detour goes round what a patrol sweeps from this long before a contact to this long after.
    SWEEP_BEFORE_MS = 1000,
    SWEEP_AFTER_MS = 1500,
    DETOUR_ROUNDS = 3,
};

struct contact avoidance_conflict(struct sim *sim, const struct character *character,
                                  const struct path *path)
{
    int64_t start_ms = path->motion.start_ms;
    int64_t settled_ms = motion_end_ms(&path->motion) + SETTLE_MS;
    struct contact contact =
        predict_on_path(sim, character, path, start_ms, min_i64(start_ms + NEAR_MS, settled_ms));
    const struct object *last = objects_get(&sim->objects, character->last_patrol);
    if (contact.time_ms == NEVER_MS && last && object_patrols(last)) {
        contact.object = character->last_patrol;
        contact.time_ms = predict_contact_ms(sim, character, path, contact.object, start_ms,
                                             min_i64(start_ms + FAR_MS, settled_ms));
    }
    return contact;
}

// A dodge must not lead into another patrol soon after, where there may be no way out.
static struct contact dodge_conflict(struct sim *sim, const struct character *character,
                                     const struct path *path)
{
    int64_t start_ms = path->motion.start_ms;
    return predict_on_path(sim, character, path, start_ms,
                           min_i64(start_ms + FAR_MS, motion_end_ms(&path->motion) + SETTLE_MS));
}

static bool gets_as_far(const struct path *detour, const struct path *route)
{
    return route->status == STATUS_REACHED ? detour->status == STATUS_REACHED
                                           : point3_equal(path_end(detour), path_end(route));
}

// Plans round what each patrol sweeps about the time at which it would be met.
bool avoidance_find_detour(struct sim *sim, const struct character *character,
                           const struct path *route, struct contact contact, struct route *detour)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    struct planning planning = planning_for_character(sim, character);
    for (int round = 0; round < DETOUR_ROUNDS && contact.time_ms != NEVER_MS &&
                        object_patrols(objects_get(&sim->objects, contact.object));
         round++) {
        planning_add_sweep(&planning, contact.object,
                           max_i64(start.time_ms, contact.time_ms - SWEEP_BEFORE_MS),
                           contact.time_ms + SWEEP_AFTER_MS);
        if (!route_find(&planning, character, start, detour) ||
            !gets_as_far(&detour->path, route)) {
            break;
        }
        contact = dodge_conflict(sim, character, &detour->path);
    }
    planning_finish(&planning);
    return contact.time_ms == NEVER_MS;
}

bool avoidance_is_single(struct sim *sim, const struct character *character,
                         const struct path *route)
{
    index_array patrols = predict_list_patrols(sim, character, route);
    bool is_single = patrols.count == 1;
    ARRAY_FREE(patrols);
    return is_single;
}
