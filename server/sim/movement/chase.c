#include "sim/movement/chase.h"

#include "sim/core/pace.h"
#include "sim/movement/follow.h"
#include "sim/movement/surround.h"

enum {
    AIM_AHEAD_MS = 3000,
    LEAST_AHEAD_MS = 1000,
    SAMPLE_MS = 100,
    // The next path is sent this long before the last one runs out.
    OVERLAP_MS = 300,
    // A follower does not shuffle to make up less than this.
    DEAD_BAND_MM = 100,
    // One that has come into range is out of it again once it is this much farther off.
    LEASH_MM = 500,
};

static const struct character *target_of(const struct sim *sim, const struct character *character)
{
    return characters_find(&sim->characters, character->target);
}

static int64_t gap_mm(const struct character *target, struct point3 from, int64_t time_ms)
{
    return distance3_mm(from, path_queue_position(&target->paths, time_ms));
}

// The latest time at which to aim for the target.
static int64_t farthest_aim_ms(const struct sim *sim, const struct character *character,
                               int64_t start_ms)
{
    const struct character *target = target_of(sim, character);
    int64_t aim_ms =
        clamp_i64(path_queue_end_ms(&target->paths), start_ms, start_ms + AIM_AHEAD_MS);
    if (character_is_solid(sim, character) && character_is_solid(sim, target)) {
        // The follower cannot pass the target's stand, so it aims no farther.
        aim_ms = min_i64(aim_ms, max_i64(target->crowding.reserved_ms, start_ms + LEAST_AHEAD_MS));
    }
    return aim_ms;
}

// The first time at which a straight run would bring the follower into range, or else `last_ms`.
static int64_t interception_ms(const struct sim *sim, const struct character *character,
                               struct start start, int64_t last_ms)
{
    const struct character *target = target_of(sim, character);
    int64_t speed_mm_s = pace_of(sim->nav, character).speed_mm_s;
    int64_t early_ms = start.time_ms - 1;
    int64_t late_ms = last_ms;
    bool has_met = false;
    while (late_ms - early_ms > 1) {
        int64_t time_ms =
            has_met ? (early_ms + late_ms) / 2 : min_i64(early_ms + SAMPLE_MS, late_ms - 1);
        bool meets = gap_mm(target, start.at, time_ms) - character->distance_mm <=
                     speed_mm_s * (time_ms - start.time_ms) / MS_PER_S;
        *(meets ? &late_ms : &early_ms) = time_ms;
        has_met = has_met || meets;
    }
    return late_ms;
}

// The first time at which the target is out of range and comes no nearer, or else `last_ms`.
static int64_t parting_ms(const struct character *character, const struct character *target,
                          struct start start, int64_t last_ms)
{
    for (int64_t time_ms = start.time_ms; time_ms < last_ms; time_ms += SAMPLE_MS) {
        int64_t next_mm = gap_mm(target, start.at, time_ms + SAMPLE_MS);
        if (next_mm > character->distance_mm + DEAD_BAND_MM &&
            next_mm >= gap_mm(target, start.at, time_ms)) {
            return time_ms;
        }
    }
    return last_ms;
}

// The time at which a target that moves off first turns back, or else `last_ms`.
static int64_t turning_ms(const struct character *target, struct start start, int64_t last_ms)
{
    int64_t time_ms = start.time_ms + SAMPLE_MS;
    while (time_ms < last_ms &&
           gap_mm(target, start.at, time_ms + SAMPLE_MS) >= gap_mm(target, start.at, time_ms)) {
        time_ms += SAMPLE_MS;
    }
    return min_i64(time_ms, last_ms);
}

static bool is_in_range(const struct character *character, int64_t time_ms)
{
    return character->in_range_ms <= time_ms;
}

void chase_aim(struct sim *sim, struct character *character, struct start start)
{
    const struct character *target = target_of(sim, character);
    int64_t last_ms = farthest_aim_ms(sim, character, start.time_ms);
    if (gap_mm(target, start.at, start.time_ms) > character->distance_mm + LEASH_MM) {
        character->in_range_ms = NEVER_MS;
    }
    character->waits_for_target = false;
    if (!is_in_range(character, start.time_ms)) {
        character->goal_ms = interception_ms(sim, character, start, last_ms);
    } else {
        character->goal_ms = parting_ms(character, target, start, last_ms);
        character->waits_for_target = character->goal_ms > start.time_ms;
        if (!character->waits_for_target) {
            character->goal_ms = turning_ms(target, start, last_ms);
        }
    }
    character->goal = path_queue_position(
        &target->paths, character->waits_for_target ? start.time_ms : character->goal_ms);
}

static bool stays_at_goal(const struct character *character, const struct character *target)
{
    return path_queue_end_ms(&target->paths) <= character->goal_ms &&
           point3_equal(path_end(&ARRAY_LAST(target->paths)), character->goal);
}

// A follower cannot stop in the air, so a route that would end there goes on to the landing.
static void shorten_on_ground(const struct pace *pace, struct path *route, int64_t cut_mm)
{
    const struct point3 *points = route->motion.points.items;
    int64_t passed_mm = 0;
    int64_t landing_mm = 0;
    for (size_t i = route->motion.points.count - 1; i > 0 && passed_mm < cut_mm; i--) {
        passed_mm += distance3_mm(points[i - 1], points[i]);
        if (!pace_is_airborne(pace, route->links.items[i])) {
            landing_mm = passed_mm;
        } else if (passed_mm >= cut_mm) {
            cut_mm = landing_mm;
        }
    }
    path_shorten(route, cut_mm);
}

void chase_fit(struct sim *sim, const struct character *character, struct path *route)
{
    const struct character *target = target_of(sim, character);
    struct pace pace = pace_of(sim->nav, character);
    int64_t start_ms = route->motion.start_ms;
    int64_t short_mm = distance3_mm(path_end(route), character->goal);
    struct path whole = {0};
    if (target->followers.count > 1) {
        path_copy(&whole, route);
    }
    if (short_mm <= character->distance_mm) {
        route->status = STATUS_REACHED;
        shorten_on_ground(&pace, route, character->distance_mm - short_mm);
    }
    if (character->waits_for_target || path_length_mm(route) < DEAD_BAND_MM) {
        path_shorten(route, INT64_MAX / 2);
    }
    if (target->followers.count > 1 && route->status == STATUS_REACHED &&
        !character->waits_for_target) {
        surround_take_place(sim, character, !stays_at_goal(character, target), &whole, route);
    }
    path_finish(&whole);
    bool keeps_pace = is_in_range(character, start_ms) && character->goal_ms > start_ms;
    if (keeps_pace && !path_is_stationary(route)) {
        int64_t speed_mm_s = path_length_mm(route) * MS_PER_S / (character->goal_ms - start_ms) + 1;
        path_set_speed(route, (int32_t)min_i64(speed_mm_s, pace.speed_mm_s));
    }
    pace_time_route(pace, route, NULL);
    bool meets = gap_mm(target, path_end(route), motion_end_ms(&route->motion)) <=
                 character->distance_mm + 2 * DEAD_BAND_MM;
    route->interim = route->status == STATUS_REACHED && !stays_at_goal(character, target) &&
                     (keeps_pace ? !path_is_stationary(route) : !meets);
}

int64_t chase_note_route(const struct sim *sim, struct character *character)
{
    const struct path *last = &ARRAY_LAST(character->paths);
    int64_t end_ms = max_i64(motion_end_ms(&last->motion), sim->now_ms);
    bool arrives =
        !last->interim && last->status == STATUS_REACHED && character->in_range_ms > end_ms;
    character->in_range_ms = arrives ? end_ms : character->in_range_ms;
    if (stays_at_goal(character, target_of(sim, character))) {
        return NEVER_MS;
    }
    if (character->waits_for_target) {
        return max_i64(character->goal_ms, sim->now_ms + 1);
    }
    // Peers lose an arrival whose path is replaced before its end.
    if (arrives && end_ms <= sim->now_ms + AIM_AHEAD_MS) {
        return max_i64(end_ms, sim->now_ms + 1);
    }
    int64_t onward_ms = min_i64(character->goal_ms, end_ms > sim->now_ms ? end_ms : NEVER_MS);
    int64_t soonest_ms =
        clamp_i64(end_ms - SAMPLE_MS, sim->now_ms + SAMPLE_MS, sim->now_ms + FOLLOW_INTERVAL_MS);
    return max_i64(onward_ms - OVERLAP_MS,
                   character->cut_off ? sim->now_ms + FOLLOW_INTERVAL_MS : soonest_ms);
}
