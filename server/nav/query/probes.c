#include "nav/query/probes.h"

#include "shared/random.h"

enum {
    RANDOM_DRAWS = 256,
    // After this many draws in vain, the range is halved: what can be reached must be small.
    RANDOM_DRAWS_PER_RANGE = 32,
    // The work that one draw, and that all of them, may spend on finding a way.
    RANDOM_PLAN_STEPS = 2000,
    RANDOM_TOTAL_STEPS = 10000,
    // A link is drawn as often as a strip of ground that reaches this far to either side of it.
    RANDOM_LINK_REACH_MM = 500,
};

bool probe_nearest(struct setting *setting, struct point3 point, int32_t range_mm,
                   struct point3 *nearest)
{
    struct footing footing = footing_find(setting, point, true);
    struct waypoint spot;
    int64_t reach_mm = max_i64(range_mm, TOUCHING_MM);
    if (footing_step_out(setting, &footing, reach_mm, &spot) != STEP_OUT_FREE) {
        return false;
    }
    bool is_free = footing.has_floor && points_touch(footing.point, spot.place.at);
    *nearest = is_free ? footing.point : spot.place.at;
    return distance_squared(plan_of(point), plan_of(*nearest)) <= (int64_t)range_mm * range_mm;
}

// The rectangle that holds all that can be drawn.
static struct bounds drawable_bounds(const struct land *land)
{
    struct bounds bounds = land->terrain->bounds;
    for (size_t i = 0; i < land->links->nodes.count; i++) {
        struct bounds near =
            bounds_around(plan_of(land->links->nodes.items[i].at), RANDOM_LINK_REACH_MM);
        bounds = bounds_include(bounds_include(bounds, near.min), near.max);
    }
    return bounds;
}

// Picks evenly among the floors at a point and the links by it. Returns false if there are none.
static bool pick_spot(struct setting *setting, struct point2 point, uint64_t *state,
                      struct waypoint *spot)
{
    struct view *view = &setting->view;
    const struct links *links = setting->land.links;
    view->places.count = 0;
    view->terrain->locate(view->terrain, point, &view->places);
    size_t count = view->places.count;
    if (count > 0) {
        *spot = waypoint_on_ground(view->places.items[random_next(state) % count]);
    }
    for (uint32_t i = 0; i < links->items.count; i++) {
        const struct link *link = &links->items.items[i];
        struct point3 foot = link_foot(links, link, at_height(point, link_leg(links, link).from.y));
        if (distance_squared(plan_of(foot), point) <=
                (int64_t)RANDOM_LINK_REACH_MM * RANDOM_LINK_REACH_MM &&
            random_next(state) % ++count == 0) {
            *spot = waypoint_on_link(foot, i);
        }
    }
    return count > 0;
}

// Draws a free spot within the range, on any floor or link. Returns false for a miss.
static bool draw_spot(struct setting *setting, struct point2 centre, int64_t range_mm,
                      uint64_t *state, struct waypoint *spot)
{
    struct bounds all = drawable_bounds(&setting->land);
    int64_t min_x = max_i64(all.min.x, centre.x - range_mm);
    int64_t max_x = min_i64(all.max.x, centre.x + range_mm);
    int64_t min_z = max_i64(all.min.z, centre.z - range_mm);
    int64_t max_z = min_i64(all.max.z, centre.z + range_mm);
    if (min_x > max_x || min_z > max_z) {
        return false;
    }
    struct point2 point;
    point.x = (int32_t)random_between(state, min_x, max_x);
    point.z = (int32_t)random_between(state, min_z, max_z);
    return distance_squared(centre, point) <= range_mm * range_mm &&
           pick_spot(setting, point, state, spot) &&
           distance_squared(centre, waypoint_plan(spot)) <= range_mm * range_mm &&
           !view_cover(&setting->view, spot->place.at);
}

bool probe_random(struct query *query, const struct random_request *request, struct nav_path *path,
                  struct point3 *point)
{
    struct setting *setting = &query->setting;
    setting_open(setting, request->walker, request->passable);
    struct footing footing = footing_find(setting, request->from, true);
    struct waypoint start;
    if (footing_step_out(setting, &footing, -1, &start) != STEP_OUT_FREE) {
        return false;
    }
    uint64_t state = request->seed;
    int64_t steps = 0;
    for (int draw = 0; draw < RANDOM_DRAWS && steps < RANDOM_TOTAL_STEPS; draw++) {
        int64_t range_mm = request->range_mm >> (draw / RANDOM_DRAWS_PER_RANGE);
        struct waypoint spot = start;
        if (!draw_spot(setting, plan_of(request->from), range_mm, &state, &spot) ||
            setting_island(setting, &spot) != setting_island(setting, &start)) {
            continue;
        }
        struct nav_request plan = {
            .walker = *request->walker, .from = request->from, .to = spot.place.at};
        query_begin(query, &plan, request->passable);
        if (query_run(query, RANDOM_PLAN_STEPS, path) && path->status == NAV_REACHED) {
            *point = ARRAY_LAST(path->points);
            return true;
        }
        steps += path->steps;
    }
    *point = start.place.at;
    int64_t range_mm = max_i64(request->range_mm, TOUCHING_MM);
    return distance_squared(plan_of(request->from), plan_of(*point)) <= range_mm * range_mm;
}
