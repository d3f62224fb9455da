#include "nav/query/query.h"

#include "nav/obstacles/boundary.h"
#include "nav/query/point_queries.h"
#include "nav/query/result.h"

#include <string.h>

void query_init(struct path_query *query, const struct baked_level *level,
                const struct obstacle_set *obstacles, const struct obstacle_set *statics)
{
    *query = (struct path_query){.planner = level->planner};
    struct terrain *terrain = level->planner->init_query(query, level);
    context_init(&query->context, level, terrain, obstacles, statics);
}

void query_finish(struct path_query *query)
{
    query->planner->finish_query(query);
    context_finish(&query->context);
    tightener_finish(&query->tightener);
    drape_finish(&query->drape);
    ARRAY_FREE(query->best);
    ARRAY_FREE(query->other);
}

void query_begin(struct path_query *query, const struct nav_request *request, const bool *passable)
{
    context_open(&query->context, &request->agent, passable);
    query->request = *request;
    query->request.exact = request->exact && request->kind == NAV_FIND_PATH;
}

void query_keep(struct path_query *query, const waypoint_array *path)
{
    ARRAY_RESERVE(query->best, path->count);
    query->best.count = path->count;
    memcpy(query->best.items, path->items, path->count * sizeof *path->items);
}

void query_end_at_start(struct path_query *query)
{
    query->target = query->start;
    query->best.count = 0;
    ARRAY_PUSH(query->best, query->start);
    query->phase = QUERY_DONE;
}

// An agent that is already as near to a blocked goal as it can get does not move.
void query_aim_at(struct path_query *query, struct waypoint target)
{
    struct point3 goal = query->to.point;
    bool gains_nothing =
        !points_touch(target.place.at, goal) &&
        distance3_mm(query->start.place.at, goal) - distance3_mm(target.place.at, goal) <=
            TOUCHING_MM;
    query->target = target;
    query->phase = QUERY_ROUTE;
    // On a pinch, one point may settle on one side as a start and on the other as a goal.
    bool is_there =
        point3_equal(query->from.point, goal) && points_touch(query->start.place.at, goal);
    if (is_there || point3_equal(target.place.at, query->start.place.at) || gains_nothing) {
        query_end_at_start(query);
    }
}

void query_cut_off(struct path_query *query, struct bounds enclosure)
{
    query->enclosure = query->is_cut_off ? bounds_union(query->enclosure, enclosure) : enclosure;
    query->is_cut_off = true;
}

void query_aim_at_boundary(struct path_query *query, struct place nearest)
{
    struct query_context *context = &query->context;
    struct bounds nearer = bounds_nearer(query->to.point, nearest.at);
    query->is_proven = true;
    query_cut_off(query, boundary_blockers(&context->detour, &context->view,
                                           waypoint_xz(&query->start), nearer));
    query_aim_at(query, waypoint_on_ground(nearest));
}

bool query_find_start(struct path_query *query)
{
    struct query_context *context = &query->context;
    enum link_contact contact =
        query->request.kind == NAV_FIND_PATH ? LINK_CONTACT_FLIGHT : LINK_CONTACT_STRIP;
    query->from = snap_find(context, query->request.from, contact);
    query->start_blockers = BOUNDS_EMPTY;
    enum step_out step =
        snap_step_out(context, &query->from, -1, &query->start, &query->start_blockers);
    if (step == STEP_OUT_NO_GROUND) {
        return false;
    }
    if (!query->from.has_floor) {
        query->from.point.y = query->start.place.at.y;
    }
    query->is_pinned = step == STEP_OUT_PINNED;
    if (query->is_pinned) {
        query->start.place.at = query->from.point;
    }
    return true;
}

bool query_find_way(struct path_query *query, struct point3 goal, int64_t limit_steps)
{
    struct query_context *context = &query->context;
    int64_t first_step = context_steps(context);
    query->is_proven = false;
    query->is_cut_off = false;
    query->to = snap_find_goal(context, goal);
    if (query->to.point.y == POINT_TOPMOST) {
        query->to.point.y = query->start.place.at.y;
    }
    if (query->is_pinned) {
        query_end_at_start(query);
        return true;
    }
    query_aim_at(query, query->planner->find_target(query));
    while (query->phase != QUERY_DONE && context_steps(context) - first_step <= limit_steps) {
        query->planner->step(query);
    }
    return query->phase == QUERY_DONE;
}

static void prefetch_ends(struct path_query *query)
{
    struct terrain *terrain = query->context.terrain;
    if (terrain->prefetch) {
        terrain->prefetch(terrain, xz_of(query->request.from));
        terrain->prefetch(terrain, xz_of(query->request.to));
    }
}

void query_answer(struct path_query *query, struct nav_path *path)
{
    query->stage = NAV_STAGE_ROUTE;
    query->best.count = 0;
    query->context.detour.explanation = NULL;
    if (query->request.explanation) {
        explanation_clear(query->request.explanation);
    }
    view_build_extras(&query->context.view);
    switch (query->request.kind) {
    case NAV_FIND_PATH:
        prefetch_ends(query);
        if (query_find_start(query)) {
            query_find_way(query, query->request.to, NAV_UNLIMITED);
        }
        result_write(query, path);
        break;
    case NAV_FIND_NEAREST:
        answer_nearest(query, path);
        break;
    case NAV_FIND_EXIT:
        answer_exit(query, path);
        break;
    case NAV_FIND_RANDOM:
        answer_random(query, path);
        break;
    }
}
