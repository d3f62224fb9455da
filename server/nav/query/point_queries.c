#include "nav/query/point_queries.h"

#include "nav/query/result.h"
#include "shared/base/random.h"

enum {
    RANDOM_DRAWS = 256,
    // The range is halved after this many failed draws, since the reachable area must then be
    // small.
    RANDOM_DRAWS_PER_RANGE = 32,
    // The work that one draw, and that all of them, may spend on finding a way.
    RANDOM_PLAN_STEPS = 2000,
    RANDOM_TOTAL_STEPS = 10000,
    // A link is drawn as often as a strip of ground that reaches this far to either side of it.
    RANDOM_LINK_REACH_MM = 500,
};

static void answer_nothing(struct nav_path *path)
{
    path->status = NAV_NO_START;
    path->stage = NAV_STAGE_ROUTE;
    path->blockers = BOUNDS_EMPTY;
    path->points.count = 0;
    path->links.count = 0;
}

static void answer(const struct path_query *query, struct point3 point, const struct waypoint *spot,
                   struct nav_path *path)
{
    answer_nothing(path);
    path->status = NAV_REACHED;
    ARRAY_PUSH(path->points, point);
    ARRAY_PUSH(path->links, result_link_number(query->context.level->links, spot));
}

// A point that touches its free spot comes back unchanged, at its floor's height.
static struct point3 settled_point(const struct snap *snap, const struct waypoint *spot)
{
    bool is_free = snap->has_floor && points_touch(snap->point, spot->place.at);
    return is_free ? snap->point : spot->place.at;
}

static bool is_in_range(const struct nav_request *request, struct point3 point, int64_t range_mm)
{
    return distance_squared(xz_of(request->from), xz_of(point)) <= range_mm * range_mm;
}

void answer_nearest(struct path_query *query, struct nav_path *path)
{
    const struct nav_request *request = &query->request;
    struct snap snap = snap_find(&query->context, request->from, LINK_CONTACT_STRIP);
    struct waypoint spot;
    answer_nothing(path);
    if (snap_nearest(&query->context, &snap, max_i64(request->range_mm, TOUCHING_MM), &spot) &&
        is_in_range(request, settled_point(&snap, &spot), request->range_mm)) {
        answer(query, settled_point(&snap, &spot), &spot, path);
    }
}

void answer_exit(struct path_query *query, struct nav_path *path)
{
    const struct nav_request *request = &query->request;
    struct snap snap = snap_find(&query->context, request->from, LINK_CONTACT_STRIP);
    struct waypoint spot;
    struct bounds blockers = BOUNDS_EMPTY;
    enum step_out step = snap_step_out(&query->context, &snap,
                                       max_i64(request->range_mm, TOUCHING_MM), &spot, &blockers);
    answer_nothing(path);
    if (step == STEP_OUT_FREE) {
        answer(query, settled_point(&snap, &spot), &spot, path);
    } else if (step == STEP_OUT_PINNED) {
        int32_t y = snap.has_floor ? snap.point.y : spot.place.at.y;
        answer(query, at_height(xz_of(request->from), y), &spot, path);
        path->status = NAV_PARTIAL;
        path->blockers = blockers;
    }
}

// The rectangle that holds all that can be drawn.
static struct bounds drawable_bounds(const struct query_context *context)
{
    if (context->level->links->items.count == 0) {
        return context->terrain->bounds;
    }
    return bounds_union(context->terrain->bounds,
                        bounds_grown(context->level->links->bounds, RANDOM_LINK_REACH_MM));
}

// Picks evenly among the floors at a point and the links by it. Returns false if there are none.
static bool pick_spot(struct query_context *context, struct point2 point, uint64_t *state,
                      struct waypoint *spot)
{
    struct world_view *view = &context->view;
    const struct links *links = context->level->links;
    view->places.count = 0;
    view->terrain->locate(view->terrain, point, &view->places);
    size_t count = view->places.count;
    if (count > 0) {
        *spot = waypoint_on_ground(view->places.items[random_next(state) % count]);
    }
    links_near(links, point, point, RANDOM_LINK_REACH_MM, &context->point_links);
    budget_spend_overhead(view->budget, 2 + (int64_t)context->point_links.count);
    for (size_t n = 0; n < context->point_links.count; n++) {
        uint32_t i = context->point_links.items[n];
        const struct baked_link *link = &links->items.items[i];
        struct point3 foot = link_foot(links, link, at_height(point, link_leg(links, link).from.y));
        if (!link_is_airborne(link) &&
            distance_squared(xz_of(foot), point) <=
                (int64_t)RANDOM_LINK_REACH_MM * RANDOM_LINK_REACH_MM &&
            random_next(state) % ++count == 0) {
            *spot = waypoint_on_link(foot, i);
        }
    }
    return count > 0;
}

// Draws a free spot within the range, on any floor or link. Returns false for a miss.
static bool draw_spot(struct query_context *context, struct point2 centre, int64_t range_mm,
                      uint64_t *state, struct waypoint *spot)
{
    struct bounds all = drawable_bounds(context);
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
           pick_spot(context, point, state, spot) &&
           distance_squared(centre, waypoint_xz(spot)) <= range_mm * range_mm &&
           !view_cover(&context->view, spot->place.at);
}

void answer_random(struct path_query *query, struct nav_path *path)
{
    struct query_context *context = &query->context;
    const struct nav_request *request = &query->request;
    if (!query_find_start(query) || query->is_pinned) {
        answer_nothing(path);
        return;
    }
    struct waypoint start = query->start;
    uint64_t state = request->seed;
    int64_t last_step = context_steps(context) + RANDOM_TOTAL_STEPS;
    for (int draw = 0; draw < RANDOM_DRAWS && context_steps(context) < last_step; draw++) {
        int64_t range_mm = request->range_mm >> (draw / RANDOM_DRAWS_PER_RANGE);
        struct waypoint spot = start;
        if (draw_spot(context, xz_of(request->from), range_mm, &state, &spot) &&
            context_island(context, &spot) == context_island(context, &start) &&
            query_find_way(query, spot.place.at, RANDOM_PLAN_STEPS) && query_is_reached(query)) {
            answer(query, query->to.point, &query->target, path);
            return;
        }
    }
    answer_nothing(path);
    if (is_in_range(request, start.place.at, max_i64(request->range_mm, TOUCHING_MM))) {
        answer(query, start.place.at, &start, path);
    }
}
