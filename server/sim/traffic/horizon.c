#include "sim/traffic/horizon.h"

enum {
    // A character reserves this far, or as far as it walks in the time if that is farther.
    REACH_MM = 16 * 1000,
    REACH_MS = 3000,
    // A player who steers soon changes its mind, and should not veer for those who are far off.
    STEERING_REACH_MS = 2000,
    // A character is in a throng if so many stands are this near. If its commands do not last, it
    // then reserves only this share of the usual.
    THRONG_SIZE = 5,
    THRONG_MM = 6000,
    HASTY_PERCENT = 35,
    REACH_LIMIT_MM = 200 * 1000,
    // A reservation is renewed with this share of it left, or this long if that is less.
    RENEWAL_LEAD_DIVISOR = 3,
    RENEWAL_LEAD_MS = 1500,
    // A reservation goes on this far past a narrow place, to clear those who wait on its far side.
    BEYOND_NARROW_MM = 20 * 1000,
    // A place is narrow if a step of this length to either side meets a wall.
    SIDESTEP_MM = 1500,
    SAMPLE_MM = 700,
    // Legs are first looked at in spans of this length, most of which have room all along one side.
    SPAN_MM = 16 * 1000,
    STAND_SHIFT_MM = 1000,
    STAND_SHIFTS = 3,
};

int64_t horizon_renewal_ms(int64_t now_ms, int64_t reserved_ms)
{
    return reserved_ms -
           clamp_i64((reserved_ms - now_ms) / RENEWAL_LEAD_DIVISOR, 0, RENEWAL_LEAD_MS);
}

int64_t horizon_limit_us(const struct traveller *traveller)
{
    return traveller_scaled_us(traveller, REACH_LIMIT_MM);
}

static bool is_in_throng(struct traveller *traveller, struct point3 at)
{
    traveller_gather(traveller, bounds_around(xz_of(at), traveller_scaled_mm(traveller, THRONG_MM)),
                     FOREVER_US, FOREVER_US);
    return (int64_t)traveller->near.count >= THRONG_SIZE;
}

// How long a way takes to lead so far. A slide along a wall takes longer than a walk.
static int64_t time_to_cover_us(const trajectory *way, int64_t length_mm)
{
    for (size_t i = 1; i < way->count; i++) {
        const struct timed_point *from = &way->items[i - 1];
        int64_t leg_mm = distance3_mm(from[0].at, from[1].at);
        if (leg_mm > length_mm) {
            return from[0].time_us - way->items[0].time_us +
                   fixed_divide((int128)(from[1].time_us - from[0].time_us) * length_mm, leg_mm);
        }
        length_mm -= leg_mm;
    }
    return trajectory_end_us(way) - way->items[0].time_us;
}

static int64_t reach_us(const struct traveller *traveller, const trajectory *way)
{
    if (traveller->character->intent == INTENT_STEER) {
        int64_t length_mm = (int64_t)traveller->pace.speed_mm_s * STEERING_REACH_MS / MS_PER_S;
        return max_i64(time_to_cover_us(way, length_mm), STEERING_REACH_MS * US_PER_MS);
    }
    return max_i64(traveller_scaled_us(traveller, REACH_MM), REACH_MS * US_PER_MS);
}

static bool has_room_along(struct traveller *traveller, struct point3 from, struct point3 to,
                           struct point2 aside)
{
    struct point2 beside = point2_add(xz_of(from), aside);
    return traveller_sees(traveller, from, beside) &&
           traveller_sees(traveller, at_height(beside, from.y), point2_add(xz_of(to), aside));
}

static void note_narrow(const struct traveller *traveller, struct horizon *horizon, int64_t time_us)
{
    horizon->narrow_us = min_i64(horizon->narrow_us, time_us);
    horizon->time_us =
        max_i64(horizon->time_us, time_us + traveller_scaled_us(traveller, BEYOND_NARROW_MM));
}

static void scan_span(struct traveller *traveller, struct timed_point from, struct timed_point to,
                      struct horizon *horizon)
{
    struct point2 heading = point2_sub(xz_of(to.at), xz_of(from.at));
    if (to.link != NAV_NO_LINK) {
        note_narrow(traveller, horizon, from.time_us);
        note_narrow(traveller, horizon, to.time_us);
    }
    if (to.link != NAV_NO_LINK || dot(heading, heading) == 0) {
        return;
    }
    struct point2 left =
        heading_scale(heading_left(heading), traveller_scaled_mm(traveller, SIDESTEP_MM));
    struct point2 right = {-left.x, -left.z};
    if (has_room_along(traveller, from.at, to.at, left) ||
        has_room_along(traveller, from.at, to.at, right)) {
        return;
    }
    int64_t samples =
        xz_distance_mm(from.at, to.at) / traveller_scaled_mm(traveller, SAMPLE_MM) + 1;
    for (int64_t i = 0; i < samples; i++) {
        struct point3 at = point3_between(from.at, to.at, 2 * i + 1, 2 * samples);
        if (!traveller_sees(traveller, at, point2_add(xz_of(at), left)) &&
            !traveller_sees(traveller, at, point2_add(xz_of(at), right))) {
            note_narrow(traveller, horizon,
                        from.time_us + (to.time_us - from.time_us) / samples * i);
        }
    }
}

struct horizon horizon_find(struct traveller *traveller, const trajectory *way, int64_t from_us)
{
    int64_t start_us = way->items[0].time_us;
    int64_t end_us = trajectory_end_us(way);
    int64_t limit_us = start_us + horizon_limit_us(traveller);
    // A goal that lies only a little farther is included, which saves a renewal.
    int64_t usual_us = reach_us(traveller, way);
    int64_t spare_us = usual_us / 4;
    int64_t span_us = max_i64(traveller_scaled_us(traveller, SPAN_MM), 1);
    struct horizon horizon = {start_us + usual_us, .narrow_us = FOREVER_US};
    struct timed_point from = trajectory_at(way, from_us);
    while (from.time_us < min_i64(min_i64(horizon.time_us + spare_us, end_us), limit_us)) {
        struct timed_point to = way->items[trajectory_next(way, from.time_us)];
        int64_t until_us = min_i64(from.time_us + span_us, horizon.time_us + spare_us);
        to = until_us < to.time_us ? trajectory_at(way, until_us) : to;
        scan_span(traveller, from, to, &horizon);
        from = to;
    }
    horizon.is_hasty =
        horizon.narrow_us == FOREVER_US && traveller->character->crowding.is_restless &&
        traveller->character->intent == INTENT_GO && is_in_throng(traveller, way->items[0].at);
    if (horizon.is_hasty) {
        horizon.time_us = start_us + usual_us * HASTY_PERCENT / 100;
        spare_us = spare_us * HASTY_PERCENT / 100;
    }
    horizon.time_us = end_us < horizon.time_us + spare_us ? end_us : horizon.time_us;
    horizon.time_us = min_i64(horizon.time_us, limit_us);
    return horizon;
}

static bool can_stop(struct traveller *traveller, const trajectory *way, int64_t time_us,
                     enum gap gap)
{
    return traveller_takeoff_us(traveller, way, time_us) == time_us &&
           !traveller_meet_standing(traveller, trajectory_at(way, time_us), gap).with;
}

int64_t horizon_find_stand_us(struct traveller *traveller, const trajectory *way, int64_t wanted_us,
                              int64_t least_us, enum gap gap)
{
    if (can_stop(traveller, way, wanted_us, gap)) {
        return wanted_us;
    }
    int64_t shift_us = traveller_scaled_us(traveller, STAND_SHIFT_MM);
    bool is_free_beyond = true;
    for (int64_t i = 1; i <= STAND_SHIFTS; i++) {
        int64_t later_us = wanted_us + i * shift_us;
        int64_t earlier_us = wanted_us - i * shift_us;
        is_free_beyond = is_free_beyond && later_us < trajectory_end_us(way) &&
                         !traveller_meet(traveller, way, later_us - shift_us, later_us, gap).with;
        if (is_free_beyond && can_stop(traveller, way, later_us, gap)) {
            return later_us;
        }
        if (earlier_us >= least_us && can_stop(traveller, way, earlier_us, gap)) {
            return earlier_us;
        }
    }
    return FOREVER_US;
}
