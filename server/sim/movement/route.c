#include "sim/movement/route.h"

#include "shared/geometry/heading.h"
#include "sim/core/pace.h"
#include "sim/movement/chase.h"
#include "sim/movement/steer.h"
#include "sim/movement/via.h"

enum {
    // Whatever stops a steering character lies this near to its path.
    STEER_REACH_MM = 2000,
    // Bends farther on do not yet show which way the character is going.
    BENDS_EXAMINED = 4,
    PIVOT_DEPTH_MM = 50,
    UNIT_MM = 1 << 16,
    // The other side is clearly shorter if it saves a tenth of the way, within these bounds.
    LEAST_SAVING_MM = 500,
    MOST_SAVING_MM = 3000,
    FENCE_LIMIT_MM = 50 * 1000,
    NODE_REACH_MM = 20,
};

// Does any link but a jump or a drop end at the point?
static bool has_foothold(struct sim *sim, const struct nav_agent *agent, struct point3 point)
{
    struct steering_ground ground = nav_steering_ground(sim->nav, agent);
    ground_link_array links = {0};
    bool has_one = false;
    ground.find_links(ground.context, xz_of(point), xz_of(point), NODE_REACH_MM, &links);
    for (size_t i = 0; i < links.count && !has_one; i++) {
        const struct ground_link *link = &links.items[i];
        has_one = !leg_kind_is_airborne((enum leg_kind)link->kind) &&
                  distance3_mm(segment3_nearest(link->ends[0].at, link->ends[1].at, point),
                               point) <= NODE_REACH_MM;
    }
    ARRAY_FREE(links);
    return has_one;
}

// A flight may pass through nodes in the air. A route that would end at one ends at the takeoff.
static void end_on_ground(struct sim *sim, const struct character *character, struct path *route)
{
    struct pace pace = pace_of(sim->nav, character);
    struct nav_agent agent = character_agent(character);
    point3_array *points = &route->motion.points;
    size_t count = points->count;
    while (count > 1 && pace_is_airborne(&pace, route->links.items[count - 1]) &&
           !nav_walk(sim->nav, &agent, points->items[count - 1], xz_of(points->items[count - 1]),
                     NULL) &&
           !has_foothold(sim, &agent, points->items[count - 1])) {
        count--;
    }
    if (count < points->count) {
        // A steered way that is cut short goes on from the takeoff, unless it starts there.
        bool goes_on = character->intent == INTENT_STEER && count > 1;
        route->status = goes_on ? route->status : STATUS_PARTIAL;
        points->count = count;
        route->links.count = count;
        route->motion.offsets_us.count = count;
    }
}

void route_adopt(struct sim *sim, const struct character *character, const struct nav_path *answer,
                 struct start start, struct route *route)
{
    struct path *path = &route->path;
    struct pace pace = pace_of(sim->nav, character);
    struct motion_spec plan = {start.time_ms, pace.speed_mm_s, &start.at, 1};
    path->interim = via_goes_on(character, start.time_ms);
    path->status = answer->status == NAV_REACHED ? STATUS_REACHED : STATUS_PARTIAL;
    route->blockers = answer->status == NAV_PARTIAL
                          ? bounds_include(answer->blockers, xz_of(ARRAY_LAST(answer->points)))
                          : EVERYWHERE;
    if (answer->points.count == 0) {
        path_set(path, plan, NULL);
        return;
    }
    plan.points = answer->points.items;
    plan.count = answer->points.count;
    path_set(path, plan, answer->links.items);
    end_on_ground(sim, character, path);
    if (character->intent == INTENT_FOLLOW) {
        chase_fit(sim, character, path);
    } else {
        pace_time_route(pace, path, NULL);
    }
}

bool route_find(struct planning *planning, const struct character *character, struct start start,
                struct route *route)
{
    assert(character->intent != INTENT_STAND);
    if (character->intent == INTENT_STEER) {
        steer_path(planning, character, start.at, start.time_ms, &route->path);
        end_on_ground(planning->sim, character, &route->path);
        route->blockers = bounds_grown(route->path.motion.bounds, STEER_REACH_MM);
        return true;
    }
    if (!planning_run(planning, (struct nav_request){.from = start.at, .to = character->goal})) {
        return false;
    }
    route_adopt(planning->sim, character, &planning->answer, start, route);
    return true;
}

// Keeping to a side.
//
// Each bend of a taut path goes round something, so a point just inside the bend, the pivot, stands
// for that obstacle. Two paths with the same ends pass it on different sides exactly when the loop
// that they make winds round it. A fence from the pivot across the new path then forces the planner
// to the old side, and the two lengths can be compared.
//
//            old
//          .--o--.
//     start   p   goal
//          '--|--'
//         new |fence

// What an edge adds to the number of times that a loop winds round `pivot`.
static int winding(struct point2 from, struct point2 to, struct point2 pivot)
{
    if ((from.z <= pivot.z) == (to.z <= pivot.z)) {
        return 0;
    }
    int direction = to.z > from.z ? 1 : -1;
    return sign_of(turn(from, to, pivot)) == direction ? direction : 0;
}

// The same for the way from `from` through a path's points, from `first` on, to `to`.
static int path_winding(struct point2 from, const struct path *path, size_t first, struct point2 to,
                        struct point2 pivot)
{
    int sum = 0;
    for (size_t i = first; i < path->motion.points.count; i++) {
        struct point2 next = xz_of(path->motion.points.items[i]);
        sum += winding(from, next, pivot);
        from = next;
    }
    return sum + winding(from, to, pivot);
}

// 0 if both pass the pivot on one side, and positive if the fresh path has changed to the left.
static int side_change(const struct path *old, const struct path *fresh, struct start start,
                       struct point2 pivot)
{
    struct point2 from = xz_of(start.at);
    struct point2 to = xz_of(path_end(fresh));
    return path_winding(from, old, path_next_point(old, start.time_ms), to, pivot) -
           path_winding(from, fresh, 0, to, pivot);
}

static bool is_free(const struct planning *planning, struct point3 point)
{
    struct nav_agent agent = planning_agent(planning);
    struct point3 nearest;
    return nav_nearest(planning->sim->nav, &agent, point, 0, &nearest);
}

// Finds the first obstacle that is still there and that the two paths pass on different sides.
static bool find_pivot(const struct planning *planning, const struct character *character,
                       struct start start, const struct path *fresh, struct point3 *pivot)
{
    const struct path *old = path_queue_at(&character->paths, start.time_ms);
    const struct point3 *points = old->motion.points.items;
    size_t first = path_next_point(old, start.time_ms);
    for (size_t i = first; i < first + BENDS_EXAMINED && i + 1 < old->motion.points.count; i++) {
        struct point2 bend = xz_of(points[i]);
        struct point2 back = heading_scale(point2_sub(xz_of(points[i - 1]), bend), UNIT_MM);
        struct point2 on = heading_scale(point2_sub(xz_of(points[i + 1]), bend), UNIT_MM);
        struct point2 inward = heading_scale(point2_add(back, on), PIVOT_DEPTH_MM);
        *pivot = at_height(point2_add(bend, inward), points[i].y);
        if (side_change(old, fresh, start, xz_of(*pivot)) != 0 && !is_free(planning, *pivot)) {
            return true;
        }
    }
    return false;
}

// The fence crosses the path square to the line between its ends, and so meets neither.
static struct obstacle fence_across(const struct sim *sim, const struct path *path,
                                    struct point3 pivot, bool to_the_left)
{
    const point3_array *points = &path->motion.points;
    struct point2 chord = point2_sub(xz_of(path_end(path)), xz_of(points->items[0]));
    int64_t length_mm = min_i64(path_length_mm(path), FENCE_LIMIT_MM);
    return (struct obstacle){
        .shape = sim->fence_shape,
        .at = pivot,
        .sweep = heading_scale(heading_left(chord), to_the_left ? length_mm : -length_mm),
    };
}

static int64_t cost_mm(const struct planning *planning, const struct path *path)
{
    const point3_array *points = &path->motion.points;
    return path_length_mm(path) +
           nav_extra_cost_mm(planning->sim->nav, planning_agent(planning).radius_mm, points->items,
                             path->links.items, points->count);
}

void route_keep_side(struct planning *planning, const struct character *character,
                     struct start start, struct route *route)
{
    const struct path *path = &route->path;
    struct point3 pivot;
    if (path->status != STATUS_REACHED || !find_pivot(planning, character, start, path, &pivot)) {
        return;
    }
    const struct path *old = path_queue_at(&character->paths, start.time_ms);
    bool to_the_left = side_change(old, path, start, xz_of(pivot)) > 0;
    ARRAY_PUSH(planning->obstacles, fence_across(planning->sim, path, pivot, to_the_left));
    struct route kept = {0};
    int64_t least_mm = cost_mm(planning, path);
    int64_t allowance_mm = clamp_i64(least_mm / 10, LEAST_SAVING_MM, MOST_SAVING_MM);
    if (route_find(planning, character, start, &kept) && kept.path.status == STATUS_REACHED &&
        cost_mm(planning, &kept.path) <= least_mm + allowance_mm &&
        side_change(old, &kept.path, start, xz_of(pivot)) == 0) {
        path_copy(&route->path, &kept.path);
    }
    planning->obstacles.count--;
    path_finish(&kept.path);
}
