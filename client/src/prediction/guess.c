#include "client/src/prediction/guess.h"

#include "client/src/prediction/near_route.h"
#include "shared/motion/link_steering.h"

enum {
    // The ground is wanted for this long a walk beyond what steering looks ahead, up to a limit.
    REACH_SECONDS = 2,
    REACH_LIMIT_MM = 32 * 1000,
    // A slide may run this far beyond the length that it was given.
    OVERRUN_MM = 250,
    // A `move` steers onto a link whose entrance is this near.
    ENTRANCE_NEAR_MM = 1000,
    // A route that ends short of its goal counts what is left this many times.
    SHORTFALL_WEIGHT = 3,
};

int32_t guess_reach_mm(int32_t speed_mm_s)
{
    return (int32_t)min_i64(STEERING_LOOK_AHEAD_MM + (int64_t)speed_mm_s * REACH_SECONDS,
                            REACH_LIMIT_MM);
}

// A place whose height is unknown is as far away as it is in plan.
static int64_t distance_to_goal_mm(struct point3 from, struct point3 goal)
{
    return goal.y == POINT_TOPMOST ? xz_distance_mm(from, goal) : distance3_mm(from, goal);
}

// A way by a link. It leaves the ground at `entrance`, towards `onward`.
struct shortcut {
    struct point3 entrance;
    struct point3 onward;
};

// A link that only runs along the ground leads nowhere new.
static bool runs_along_ground(struct near_ground *ground, struct shortcut way)
{
    struct steering_hit hit = near_ground_cast(ground, way.entrance, xz_of(way.onward));
    return hit.kind == STEERING_HIT_NOTHING && hit.at.y == way.onward.y;
}

// Finds the link that promises the shortest way, if that beats the route through `bends`.
static bool find_shortcut(struct near_ground *ground, struct near_route_request route,
                          const point3_array *bends, struct shortcut *shortcut)
{
    struct point3 goal = at_height(xz_of(route.to), POINT_TOPMOST);
    near_ground_find_floor(ground, route.to, &goal.y);
    int64_t best_mm = SHORTFALL_WEIGHT * distance_to_goal_mm(ARRAY_LAST(*bends), goal);
    for (size_t i = 0; i < bends->count; i++) {
        best_mm += distance3_mm(i > 0 ? bends->items[i - 1] : route.from, bends->items[i]);
    }
    bool is_found = false;
    for (size_t i = 0; i < ground->links.count; i++) {
        const struct ground_link *link = &ground->links.items[i];
        for (size_t end = 0; link->is_open && end < (link->is_one_way ? 1U : 2U); end++) {
            const struct ground_node *node = &link->ends[end];
            if (!node->is_entrance) {
                continue;
            }
            struct shortcut way = {at_height(xz_of(node->at), node->ground_y),
                                   link->ends[1 - end].at};
            int64_t length_mm = distance3_mm(route.from, way.entrance) +
                                distance3_mm(way.entrance, way.onward) +
                                distance_to_goal_mm(way.onward, goal);
            bool leads_nearer =
                distance_to_goal_mm(way.onward, goal) <= distance_to_goal_mm(way.entrance, goal);
            if (leads_nearer && length_mm < best_mm && !runs_along_ground(ground, way)) {
                best_mm = length_mm;
                *shortcut = way;
                is_found = true;
            }
        }
    }
    return is_found;
}

// Finds the bends on the ground to the goal, or to a link that leads there sooner. Returns a
// heading in their place if that link is at hand, and otherwise none.
static struct point2 find_route(struct near_ground *ground, const struct guess_request *request,
                                struct point3 from, point3_array *bends)
{
    struct near_route_request route = {from, request->goal, guess_reach_mm(request->speed_mm_s),
                                       request->cast_limit};
    struct shortcut shortcut;
    bool is_straight = near_route_find(ground, route, bends) && bends->count == 1;
    if (is_straight || !find_shortcut(ground, route, bends, &shortcut)) {
        return (struct point2){0, 0};
    }
    struct near_route_request to_link = route;
    to_link.to = shortcut.entrance;
    if (!near_route_find(ground, to_link, bends)) {
        near_route_find(ground, route, bends);
    } else if (distance3_mm(from, shortcut.entrance) <= ENTRANCE_NEAR_MM) {
        return point2_sub(xz_of(shortcut.onward), xz_of(from));
    }
    return (struct point2){0, 0};
}

static void walk_route(struct near_ground *ground, struct guess_scratch *scratch,
                       struct point3 from, int64_t room_mm)
{
    struct steering_ground steering = near_ground_for_steering(ground);
    // The planner follows the ground along a whole leg at once.
    steering.is_flat = true;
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
    if (!steers) {
        // On a link, a `move` is taken to go whichever way leads towards its goal.
        heading = spot.is_on_ground ? find_route(ground, request, spot.at, &scratch->bends)
                                    : point2_sub(xz_of(request->goal), xz_of(spot.at));
    }
    if (spot.is_on_ground && heading.x == 0 && heading.z == 0) {
        walk_route(ground, scratch, spot.at, room_mm);
    } else {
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
