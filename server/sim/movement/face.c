#include "sim/movement/face.h"

#include "shared/motion/facing.h"
#include "sim/core/events.h"
#include "sim/movement/follow.h"

enum {
    REVIEW_MS = 500,
    // While either character moves, the yaw is renewed only if it is out by this much.
    TOLERANCE_MDEG = 10 * 1000,
};

static int32_t yaw_between(struct point3 from, struct point3 to, int32_t otherwise_mdeg)
{
    return point2_equal(xz_of(from), xz_of(to))
               ? otherwise_mdeg
               : facing_towards(point2_sub(xz_of(to), xz_of(from)));
}

int32_t face_yaw_mdeg(const struct sim *sim, const struct character *character, int64_t time_ms)
{
    struct fixed_facing facing = character->replicated.facing;
    const struct character *target = characters_find(&sim->characters, facing.target);
    if (character->paths.count == 0 || (facing.is_set && !target)) {
        return facing.yaw_mdeg;
    }
    if (target) {
        return yaw_between(path_queue_position(&character->paths, time_ms),
                           path_queue_position(&target->paths, time_ms), facing.yaw_mdeg);
    }
    const struct path *path = path_queue_at(&character->paths, time_ms);
    return facing_on_path(&path->motion, path->has_yaw, path->keeps_yaw, path->yaw_mdeg, time_ms,
                          0);
}

// Whoever walks up to the top of a ladder turns round to climb down it.
static bool steps_on_to_ladder_top(const struct character *character, const struct path *path)
{
    return path->kind == LEG_CLIMB && path_end(path).y < path->motion.points.items[0].y &&
           path_queue_at(&character->paths, path->motion.start_ms)->kind != LEG_CLIMB;
}

void face_complete_path(const struct sim *sim, const struct character *character, struct path *path)
{
    bool is_last = !path->interim && !path->keeps_yaw && !character->pinned;
    bool turns_to_target = is_last && character->intent == INTENT_FOLLOW &&
                           !point2_equal(xz_of(path_end(path)), xz_of(character->goal));
    path->has_yaw = true;
    if (turns_to_target) {
        path->yaw_mdeg = yaw_between(path_end(path), character->goal, 0);
    } else if (is_last && character->has_final_yaw) {
        path->yaw_mdeg = character->final_yaw_mdeg;
    } else if (path->keeps_yaw || !facing_has_direction(&path->motion)) {
        path->yaw_mdeg = face_yaw_mdeg(sim, character, path->motion.start_ms);
        if (steps_on_to_ladder_top(character, path)) {
            path->yaw_mdeg = (path->yaw_mdeg + FULL_TURN_MDEG / 2) % FULL_TURN_MDEG;
        }
        // A new character faces 0 without being told.
        path->has_yaw = character->paths.count > 0 || path->yaw_mdeg != 0;
    } else {
        path->has_yaw = false;
    }
}

static void set_facing(struct sim *sim, struct character *character, struct fixed_facing facing)
{
    struct fixed_facing old = character->replicated.facing;
    character->replicated.facing = facing;
    character->facing_ms = facing.target != 0 ? sim->now_ms + REVIEW_MS : NEVER_MS;
    if (old.is_set != facing.is_set || old.yaw_mdeg != facing.yaw_mdeg ||
        old.target != facing.target) {
        emit_character(sim, SIM_EVERYONE, character);
    }
}

void face_fix(struct sim *sim, struct character *character, int32_t yaw_mdeg,
              const struct character *target)
{
    struct fixed_facing facing = {true, (yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG, 0};
    if (target) {
        facing.target = target->id;
        facing.yaw_mdeg = yaw_between(path_queue_position(&character->paths, sim->now_ms),
                                      path_queue_position(&target->paths, sim->now_ms),
                                      face_yaw_mdeg(sim, character, sim->now_ms));
    }
    set_facing(sim, character, facing);
    characters_schedule(&sim->characters, character);
}

void face_release(struct sim *sim, struct character *character)
{
    set_facing(sim, character, (struct fixed_facing){0});
    characters_schedule(&sim->characters, character);
}

void face_review(struct sim *sim, struct character *character)
{
    struct fixed_facing facing = character->replicated.facing;
    const struct character *target = characters_find(&sim->characters, facing.target);
    if (!target || !follow_is_allowed(sim, character, target)) {
        facing.target = 0;
    } else {
        int32_t yaw_mdeg = face_yaw_mdeg(sim, character, sim->now_ms);
        int32_t change_mdeg = abs(yaw_mdeg - facing.yaw_mdeg);
        if (min_i64(change_mdeg, FULL_TURN_MDEG - change_mdeg) >= TOLERANCE_MDEG ||
            (character_is_at_rest(character, sim->now_ms) &&
             character_is_at_rest(target, sim->now_ms))) {
            facing.yaw_mdeg = yaw_mdeg;
        }
    }
    set_facing(sim, character, facing);
}
