#include "sim/movement/firm_avoidance.h"

#include "sim/traffic/spots.h"

enum {
    // One who stands on the route this near may be what holds the character up.
    IN_WAY_RANGE_MM = 16 * 1000,
    // Those who stand this near then count as obstacles, and at most so many of them.
    RANGE_MM = 100 * 1000,
    OBSTACLE_LIMIT = 1024,
    // A body is grown by the gap that ways keep, unless the start or the goal is this near to it.
    NEAR_MM = 200,
};

static int64_t gap_mm(const struct stride *stand, struct point3 at, int32_t radius_mm)
{
    return xz_distance_mm(stand->from, at) - stand->radius_mm - radius_mm;
}

static bool has_body_in_way(struct traveller *traveller, const point3_array *points)
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    int32_t range_mm = traveller_scaled_mm(traveller, IN_WAY_RANGE_MM);
    traveller_gather(traveller, bounds_within(xz_of(points->items[0]), range_mm), FOREVER_US,
                     FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct stride *stand = &traveller->near.items[i]->stride;
        for (size_t k = 1; k < points->count && spots_is_firm(traveller->near.items[i]->holder);
             k++) {
            struct point3 at =
                segment3_nearest(points->items[k - 1], points->items[k], stand->from);
            if (gap_mm(stand, at, traveller->agent.radius_mm) < clearance.gap_mm &&
                abs(at.y - stand->from.y) < clearance.height_mm) {
                return true;
            }
        }
    }
    return false;
}

// Appends an obstacle for each body that is not on the goal. The caller releases their shapes.
static void list_bodies(struct traveller *traveller, const struct path *route,
                        obstacle_list *bodies)
{
    struct point3 start = route->motion.points.items[0];
    int32_t radius_mm = traveller->agent.radius_mm;
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    traveller_gather(traveller, bounds_within(xz_of(start), RANGE_MM), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count && bodies->count < OBSTACLE_LIMIT; i++) {
        const struct stride *stand = &traveller->near.items[i]->stride;
        int64_t goal_gap_mm = gap_mm(stand, path_end(route), radius_mm);
        if (!spots_is_firm(traveller->near.items[i]->holder) || goal_gap_mm < clearance.gap_mm) {
            continue;
        }
        bool is_near = min_i64(goal_gap_mm, gap_mm(stand, start, radius_mm)) < NEAR_MM;
        struct error error;
        struct shape *shape = shape_create_cylinder(
            stand->radius_mm + (is_near ? 0 : clearance.gap_mm), clearance.height_mm, &error);
        if (shape) {
            ARRAY_PUSH(*bodies, (struct obstacle){shape, .at = stand->from});
        }
    }
}

bool firm_avoidance_find_detour(struct sim *sim, const struct character *character,
                                const struct path *route, struct route *detour)
{
    struct start start = {route->motion.points.items[0], route->motion.start_ms};
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_of(sim, character, planning_agent(&planning));
    obstacle_list bodies = {0};
    if (route->status == STATUS_REACHED && has_body_in_way(&traveller, &route->motion.points)) {
        workload_renew_allowance(&sim->workload);
        list_bodies(&traveller, route, &bodies);
    }
    traveller_finish(&traveller);
    bool is_found = false;
    if (bodies.count > 0) {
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
