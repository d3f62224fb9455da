#include "sim/movement/firm_avoidance.h"

#include "sim/traffic/spots.h"

enum {
    // Those who stand this near to the character count, and at most so many of them.
    RANGE_MM = 100 * 1000,
    OBSTACLE_LIMIT = 1024,
    // A body is grown by the gap that ways keep, unless the start or the goal is this near to it.
    NEAR_MM = 200,
};

static int64_t gap_mm(const struct stride *stand, struct point3 at, int32_t radius_mm)
{
    return xz_distance_mm(stand->from, at) - stand->radius_mm - radius_mm;
}

// Appends an obstacle for each body, whose shape the caller releases. Returns false if none of them
// is on the route.
static bool list_bodies(struct traveller *traveller, const struct path *route,
                        obstacle_list *bodies)
{
    const point3_array *points = &route->motion.points;
    int32_t radius_mm = traveller->agent.radius_mm;
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    bool is_in_way = false;
    traveller_gather(traveller, bounds_within(xz_of(points->items[0]), RANGE_MM), FOREVER_US,
                     FOREVER_US);
    for (size_t i = 0; i < traveller->near.count && bodies->count < OBSTACLE_LIMIT; i++) {
        const struct stride *stand = &traveller->near.items[i]->stride;
        int64_t goal_gap_mm = gap_mm(stand, path_end(route), radius_mm);
        if (!spots_is_firm(traveller->near.items[i]->holder) || goal_gap_mm < clearance.gap_mm) {
            continue;
        }
        for (size_t k = 1; k < points->count && !is_in_way; k++) {
            struct point3 at =
                segment3_nearest(points->items[k - 1], points->items[k], stand->from);
            is_in_way = gap_mm(stand, at, radius_mm) < clearance.gap_mm &&
                        abs(at.y - stand->from.y) < clearance.height_mm;
        }
        bool is_near = min_i64(goal_gap_mm, gap_mm(stand, points->items[0], radius_mm)) < NEAR_MM;
        struct error error;
        struct shape *shape = shape_create_cylinder(
            stand->radius_mm + (is_near ? 0 : clearance.gap_mm), clearance.height_mm, &error);
        if (shape) {
            ARRAY_PUSH(*bodies, (struct obstacle){shape, .at = stand->from});
        }
    }
    return is_in_way;
}

bool firm_avoidance_find_detour(struct sim *sim, const struct character *character,
                                const struct path *route, struct route *detour)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_of(sim, character, planning_agent(&planning));
    obstacle_list bodies = {0};
    bool is_found = route->status == STATUS_REACHED && list_bodies(&traveller, route, &bodies);
    traveller_finish(&traveller);
    if (is_found) {
        ARRAY_APPEND(planning.obstacles, bodies.items, bodies.count);
        is_found = route_find(&planning, character, start, detour) &&
                   detour->path.status == STATUS_REACHED &&
                   point3_equal(detour->path.motion.points.items[0], start.at);
    }
    planning_finish(&planning);
    for (size_t i = 0; i < bodies.count; i++) {
        shape_release(bodies.items[i].shape);
    }
    ARRAY_FREE(bodies);
    return is_found;
}
