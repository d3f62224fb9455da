#include "client/src/prediction/guess.h"

#include "client/src/prediction/near_route.h"
#include "shared/motion/link_steering.h"

enum {
    // The ground is wanted for this long a walk beyond what steering looks ahead, up to a limit.
    REACH_SECONDS = 2,
    REACH_LIMIT_MM = 32 * 1000,
    // A slide may run this far beyond the length that it was given.
    OVERRUN_MM = 250,
};

int32_t guess_reach_mm(int32_t speed_mm_s)
{
    return (int32_t)min_i64(STEERING_LOOK_AHEAD_MM + (int64_t)speed_mm_s * REACH_SECONDS,
                            REACH_LIMIT_MM);
}

static void walk_route(struct near_ground *ground, struct guess_scratch *scratch,
                       const struct guess_request *request, struct point3 from, int64_t room_mm)
{
    struct steering_ground steering = near_ground_for_steering(ground);
    // The planner follows the ground along a whole leg at once.
    steering.is_flat = true;
    struct near_route_request route = {from, request->goal, guess_reach_mm(request->speed_mm_s),
                                       request->cast_limit};
    near_route_find(ground, route, &scratch->bends);
    steered_way_begin(&scratch->way, from);
    for (size_t i = 0; i < scratch->bends.count && room_mm > 0; i++) {
        struct point3 at = ARRAY_LAST(scratch->way.points);
        struct point3 to = scratch->bends.items[i];
        int64_t length_mm = xz_distance_mm(at, to);
        if (length_mm > 0) {
            to = point3_between(at, to, min_i64(room_mm, length_mm), length_mm);
            steered_way_walk(&scratch->way, &steering, to, STEERING_WHOLE);
        }
        room_mm -= length_mm;
    }
}

static struct guessed_leg leg_of(const struct near_ground *ground, const struct steered_way *way,
                                 size_t index, const struct guess_request *request)
{
    struct guessed_leg leg = {way->points.items[index], request->speed_mm_s, LEG_WALK};
    if (way->links.items[index] != GROUND_NO_LINK) {
        const struct ground_link *link = &ground->links.items[way->links.items[index]];
        leg.kind = (enum leg_kind)link->kind;
        if (link->speed_mm_s != 0) {
            int32_t limit_mm_s = leg_kind_is_airborne(leg.kind) ? INT32_MAX : request->limit_mm_s;
            leg.speed_mm_s = (int32_t)min_i64(link->speed_mm_s, limit_mm_s);
        }
    }
    leg.speed_mm_s =
        (int32_t)max_i64((int64_t)leg.speed_mm_s * way->shares.items[index] / STEERING_WHOLE, 1);
    return leg;
}

bool guess_way(struct near_ground *ground, struct guess_scratch *scratch,
               const struct guess_request *request, struct guessed_way *way)
{
    struct point2 heading = request->heading;
    bool steers = heading.x != 0 || heading.z != 0;
    int64_t wanted_mm = guess_reach_mm(request->speed_mm_s);
    if (steers) {
        int64_t walked_mm = request->duration_ms * request->speed_mm_s / MS_PER_S;
        wanted_mm = min_i64(wanted_mm, walked_mm + STEERING_LOOK_AHEAD_MM);
    }
    int64_t room_mm =
        tile_cache_known_mm(ground->tiles, xz_of(request->from), wanted_mm + OVERRUN_MM) -
        OVERRUN_MM;
    struct steering_spot spot;
    if (room_mm < STEERING_TOUCH_MM || !near_ground_locate(ground, request->from, &spot)) {
        return false;
    }
    // Steering begins at the height of the path that it replaces, and the planner on the ground.
    spot.at.y = steers ? request->from.y : spot.at.y;
    if (!steers && spot.is_on_ground) {
        walk_route(ground, scratch, request, spot.at, room_mm);
    } else {
        // On a link, a `move` is taken to go whichever way leads towards its goal.
        heading = steers ? heading : point2_sub(xz_of(request->goal), xz_of(spot.at));
        room_mm = steers ? room_mm : min_i64(room_mm, xz_distance_mm(request->goal, spot.at));
        struct steering_ground steering = near_ground_for_steering(ground);
        steering_find_way(&steering,
                          (struct steering_request){spot.at, heading, request->speed_mm_s, room_mm},
                          &scratch->way);
    }
    way->from = spot.at;
    way->legs.count = 0;
    for (size_t i = 1; i < scratch->way.points.count; i++) {
        ARRAY_PUSH(way->legs, leg_of(ground, &scratch->way, i, request));
    }
    return true;
}

void guess_scratch_finish(struct guess_scratch *scratch)
{
    steered_way_finish(&scratch->way);
    ARRAY_FREE(scratch->bends);
}
