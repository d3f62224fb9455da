#include "sim/movement/knockback.h"

#include "sim/movement/contact_prediction.h"
#include "sim/movement/movement.h"
#include "sim/traffic/traveller.h"

enum {
    // A position along a path is rounded, and may lie this far inside a margin.
    ROUNDING_MM = 10,
    // A slide ends this far before a patrol or another character.
    STOP_SHORT_MM = 20,
};

// Sets the path to as much of the slide as walls and objects that are still allow.
static void cast_slide(struct sim *sim, const struct character *character, struct start start,
                       struct point2 by, int32_t duration_ms, struct path *path)
{
    struct nav_agent agent = character_agent(character);
    point3_array points = {0};
    struct point3 from;
    if (!nav_nearest(sim->nav, &agent, start.at, ROUNDING_MM, &from)) {
        from = start.at;
    }
    ARRAY_PUSH(points, from);
    int64_t whole_mm = fixed_sqrt(dot(by, by));
    struct nav_hit hit =
        nav_cast_leg(sim->nav, &agent, from, heading_step(xz_of(from), by, whole_mm));
    workload_add(&sim->workload, WORK_CAST, 1);
    int64_t cast_mm = hit.kind == NAV_HIT_NO_START ? 0 : xz_distance_mm(from, hit.at);
    if (cast_mm >= ROUNDING_MM) {
        nav_follow_ground(sim->nav, &agent, from, hit.at, &points);
    }
    path_set(path, (struct motion_spec){start.time_ms, 1, points.items, points.count}, NULL);
    // The speed is along the ground, so a slope adds to it.
    int64_t speed_mm_s =
        path_length_mm(path) * whole_mm / max_i64(cast_mm, 1) * MS_PER_S / duration_ms;
    path_set_speed(path, (int32_t)clamp_i64(speed_mm_s, 1, MOTION_SPEED_LIMIT_MM_S));
    ARRAY_FREE(points);
}

// When the slide first meets a patrol or another character, or NEVER_MS.
static int64_t first_meeting_ms(struct sim *sim, const struct character *character,
                                const struct path *path)
{
    struct traveller traveller = traveller_of(sim, character, character_agent(character));
    trajectory way = {0};
    trajectory_of_path(&way, path);
    struct encounter encounter = traveller_meet(&traveller, &way, 0, FOREVER_US, GAP_KEPT);
    struct contact contact =
        predict_on_path(sim, character, path, path->motion.start_ms, motion_end_ms(&path->motion));
    ARRAY_FREE(way);
    traveller_finish(&traveller);
    return min_i64(contact.time_ms, encounter.with ? encounter.time_us / US_PER_MS : NEVER_MS);
}

static void stop_short_of_others(struct sim *sim, const struct character *character,
                                 struct path *path)
{
    int64_t meeting_ms = first_meeting_ms(sim, character, path);
    if (meeting_ms != NEVER_MS) {
        int64_t clear_mm =
            (meeting_ms - path->motion.start_ms) * path->motion.speed_mm_s / MS_PER_S;
        path_shorten(path, path_length_mm(path) - clear_mm + STOP_SHORT_MM);
    }
}

void knockback_begin(struct sim *sim, struct character *character, struct point2 by,
                     int32_t duration_ms)
{
    if (character->pinned || character->is_evicted) {
        return;
    }
    struct departure departure = departure_cutting_in(character, REASON_PUSHED, sim->now_ms);
    struct path slide = {.interim = true, .keeps_yaw = true};
    cast_slide(sim, character, departure.start, by, duration_ms, &slide);
    stop_short_of_others(sim, character, &slide);
    if (!path_is_stationary(&slide)) {
        movement_cancel_search(sim, character);
        character->crowding.is_aside = false;
        character->has_final_yaw = character->has_final_yaw && character->intent == INTENT_GO;
        broadcast_stages(sim, character, &(path_queue){&slide, .count = 1}, NEVER_MS, &departure);
        // An idle character's peers hear that it stays there, with a reason that is no arrival.
        departure.reason = character->intent == INTENT_STAND ? REASON_STOP : REASON_RESUMED;
        movement_replan(sim, character, departure);
    }
    path_finish(&slide);
}
