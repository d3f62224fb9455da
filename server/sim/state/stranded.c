#include "sim/state/stranded.h"

#include "sim/core/context.h"

enum {
    SPAWN_LIMIT = 16,
    // A character is moved at most this far in plan.
    RANGE_MM = 5000,
    // Ground at about its own height is cut off by a door or a wall, and not by a step.
    LEAST_STEP_MM = 200,
};

static bool is_a_step_away(struct point3 from, struct point3 to, int32_t old_climb_mm)
{
    int64_t step_mm = llabs((int64_t)from.y - to.y);
    return xz_distance_mm(from, to) <= RANGE_MM && step_mm >= LEAST_STEP_MM &&
           step_mm <= 2 * (int64_t)old_climb_mm;
}

static struct point3 find_place(struct sim *sim, const struct offline_character *character,
                                int32_t old_climb_mm, struct nav_path *path)
{
    size_t radius = 0;
    while (radius + 1 < sim->radii_mm.count &&
           sim->radii_mm.items[radius] < character->replicated.radius_mm) {
        radius++;
    }
    struct nav_request request = {.agent.radius_mm = sim->radii_mm.items[radius],
                                  .to = character->at};
    struct point3 place = character->at;
    int64_t spawn_count = clamp_i64((int64_t)sim->world->spawns.count, 1, SPAWN_LIMIT);
    for (int64_t i = 0; i < spawn_count; i++) {
        if (!spawns_pick(&sim->spawns.items[radius], (uint64_t)i, &request.from)) {
            continue;
        }
        nav_plan(sim->nav, &request, NAV_UNLIMITED, path);
        if (path->status == NAV_REACHED) {
            return character->at;
        }
        if (path->status == NAV_PARTIAL &&
            is_a_step_away(character->at, ARRAY_LAST(path->points), old_climb_mm)) {
            place = ARRAY_LAST(path->points);
        }
    }
    return place;
}

void stranded_characters_move(struct sim *sim, int32_t old_climb_mm)
{
    struct nav_path path = {0};
    for (size_t i = 0; i < sim->offline_characters.list.count; i++) {
        struct offline_character *character = &sim->offline_characters.list.items[i];
        character->at = find_place(sim, character, old_climb_mm, &path);
    }
    nav_path_finish(&path);
}
