// The stages by which the corner planner finds a shortest path:
//
//     route -> detour -> tighten -> done, if within 5% of the route
//                 |         '-----> search -> tighten -> done
//                 '-- cut off ----> the nearest reachable point becomes the target; route again
//
// With links, a goal that is cut off on one floor may be reached by another, so reach.h decides. On
// sloping ground enclosure.h may prove a goal cut off by objects, and reach.h one that no open link
// leads to. Otherwise pocket.h works beside the search, and failing that the search is exhausted.
#include "nav/obstacles/boundary.h"
#include "nav/planners/corner_query.h"
#include "nav/planners/enclosure.h"
#include "nav/query/result.h"

enum {
    // A walk is not worth tightening if it has this many turns more than its route, and is also
    // this many times as long.
    WALK_TURN_LIMIT = 400,
    WALK_LENGTH_FACTOR = 4,
    // Most searches end sooner than it would take to prove that their target can be reached.
    UNPROVEN_SEARCH_STEPS = 300,
    // After those, the flood of a pocket may take as many, and this fraction of all further steps.
    POCKET_SHARE_DIVISOR = 2,
};

// Only a link's own line passes through other static objects, but an agent that starts in one may
// leave it.
static bool is_stopped_in_strip(struct query_context *context, const struct baked_link *link,
                                struct nav_segment leg)
{
    const struct links *links = context->level->links;
    struct world_view *statics = &context->statics;
    bool must_be_clear = link_is_off_line(links, link, leg.to) ||
                         (link_is_off_line(links, link, leg.from) &&
                          link_strip_is_clear(statics, link, leg.from, leg.from));
    return must_be_clear && !link_strip_is_clear(statics, link, leg.from, leg.to);
}

// Is the link by which the route arrives at a waypoint open, and clear of objects?
static bool is_link_free(struct path_query *query, const struct waypoint *to)
{
    struct query_context *context = &query->context;
    const struct links *links = context->level->links;
    const struct waypoint *from = to - 1;
    struct nav_segment segment = {result_on_link(links, from, to->link),
                                  result_on_link(links, to, to->link)};
    struct leg leg = {segment.from, segment.to, FRACTION_ZERO, NO_CELL};
    struct passage passage;
    const struct baked_link *link = &links->items.items[to->link];
    bool is_free =
        filter_allows_leg(&context->filter, links, link, &segment, from == context->route.items) &&
        !view_first_passage(&context->view, &leg, &passage) &&
        (link->bypass == BYPASS_NONE || !is_stopped_in_strip(context, link, segment));
    if (!is_free && context->detour.explanation) {
        ARRAY_PUSH(context->detour.explanation->impassable, segment);
    }
    return is_free;
}

// Takes each stretch of the route that is on the ground through the detour.
static enum detour_result walk_stretches(struct path_query *query)
{
    struct query_context *context = &query->context;
    const waypoint_array *route = &context->route;
    enum detour_result worst = DETOUR_CLEAR;
    context->walk.count = 0;
    ARRAY_PUSH(context->walk, route->items[0]);
    for (size_t first = 0, end = 1; end < route->count && worst <= DETOUR_FOUND; first = end - 1) {
        enum detour_result result = DETOUR_CLEAR;
        if (route->items[end].link != NAV_NO_LINK) {
            result = is_link_free(query, &route->items[end]) ? DETOUR_CLEAR : DETOUR_UNSURE;
            ARRAY_PUSH(context->walk, route->items[end]);
            end++;
        } else {
            while (end < route->count && route->items[end].link == NAV_NO_LINK) {
                end++;
            }
            result = detour_run(&context->detour, &context->view, route->items + first, end - first,
                                &context->walk);
        }
        worst = result > worst ? result : worst;
    }
    return worst;
}

enum detour_result corner_planner_walk_route(struct path_query *query)
{
    struct query_context *context = &query->context;
    struct nav_explanation *explanation = query->request.explanation;
    if (context->level->links->items.count == 0 && !explanation &&
        view_is_far_from(&context->view, &context->route)) {
        return DETOUR_CLEAR;
    }
    context->detour.explanation = explanation;
    enum detour_result result = walk_stretches(query);
    context->detour.explanation = NULL;
    if (explanation) {
        explanation_set_ways(explanation, &context->route, &context->walk);
    }
    return result;
}

void corner_planner_build_link_graph(struct path_query *query, const struct waypoint *start,
                                     const struct waypoint *goal)
{
    struct query_context *context = &query->context;
    struct link_graph_request request = {
        context->level->links, &context->filter, &context->view, &context->statics, start, goal,
    };
    link_graph_build(&corners_of(context)->link_graph, &request);
}

static void begin_search(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    struct query_context *context = &query->context;
    corner_planner_build_link_graph(query, &query->start, &query->target);
    search_begin(&corners->search, context, &query->target, query->request.exact);
    corners->search_start_steps = context_steps(context);
    corners->pocket_steps = 0;
    query->stage = NAV_STAGE_SEARCH;
    query->phase = QUERY_SEARCH;
}

// Returns true if the tightened walk is good enough to be the answer.
static bool take_detour(struct path_query *query)
{
    struct query_context *context = &query->context;
    int64_t route_cost = waypoints_cost(&context->route);
    bool is_far_round = context->walk.count > context->route.count + WALK_TURN_LIMIT &&
                        waypoints_cost(&context->walk) > WALK_LENGTH_FACTOR * route_cost;
    if (query->request.exact || is_far_round ||
        !tighten(&query->tightener, &context->view, &context->walk, &query->other)) {
        return false;
    }
    query_keep(query, &query->other);
    query->best_cost = waypoints_cost(&query->best);
    return query->best_cost <= route_cost + route_cost / DETOUR_SLACK_DIVISOR;
}

static enum detour_result route_and_walk(struct path_query *query)
{
    struct query_context *context = &query->context;
    context->detour.have_met = false;
    if (!router_find(&corners_of(context)->router, &query->start, &query->target,
                     &context->route)) {
        return DETOUR_UNSURE;
    }
    return corner_planner_walk_route(query);
}

// Returns true if the detour has shown the target to be cut off, and another has taken its place.
static bool prove_cut_off(struct path_query *query, enum detour_result result)
{
    struct query_context *context = &query->context;
    if (query->is_proven || context->level->links->items.count > 0) {
        return false;
    }
    struct enclosure enclosure;
    if (result == DETOUR_CUT_OFF && boundary_nearest(&context->detour, &context->view,
                                                     xz_of(query->to.point), &enclosure.nearest)) {
        query_aim_at_boundary(query, enclosure.nearest);
        return true;
    }
    if (result != DETOUR_UNSURE || context->view.terrain->is_flat || query->request.exact) {
        return false;
    }
    if (!enclosure_prove(context, query->to.point, &enclosure)) {
        // The proof has used the route for its own detours, and the search reads it.
        router_find(&corners_of(context)->router, &query->start, &query->target, &context->route);
        return false;
    }
    query->is_proven = true;
    query_cut_off(query, enclosure.blockers);
    query_aim_at(query, waypoint_on_ground(enclosure.nearest));
    return true;
}

static void run_route(struct path_query *query)
{
    struct query_context *context = &query->context;
    query->best.count = 0;
    query->best_cost = COST_INFINITE;
    query->phase = QUERY_DONE;
    enum detour_result result = route_and_walk(query);
    if (result == DETOUR_CLEAR) {
        query_keep(query, &context->route);
        return;
    }
    query->stage = query->stage == NAV_STAGE_ROUTE ? NAV_STAGE_DETOUR : query->stage;
    if (prove_cut_off(query, result)) {
        return;
    }
    query->is_proven = query->is_proven || result == DETOUR_FOUND;
    if (result != DETOUR_FOUND || !take_detour(query)) {
        begin_search(query);
    }
}

static void run_reach(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    reach_run(&corners->reach, &query->context, &query->start, query->to.point);
    query->is_proven = true;
    if (!corners->reach.has_goal) {
        query_cut_off(query, corners->reach.blockers);
        query_aim_at(query, corners->reach.nearest);
    }
}

// This saves an exhausted search for a goal such as a roof that drops only lead away from.
static void flood_slopes(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    corners->has_flooded = true;
    reach_run(&corners->reach, &query->context, &query->start, query->to.point);
    if (!corners->reach.has_goal) {
        query_cut_off(query, BOUNDS_EVERYWHERE);
        query_aim_at(query, corners->reach.nearest);
    }
}

static bool is_pocket_due(struct path_query *query)
{
    const struct corner_query *corners = corners_of(&query->context);
    int64_t steps = context_steps(&query->context) - corners->search_start_steps;
    return !query->request.exact && corners->pocket.state != POCKET_OPEN &&
           corners->pocket_steps < UNPROVEN_SEARCH_STEPS + steps / POCKET_SHARE_DIVISOR;
}

static void flood_pocket(struct path_query *query)
{
    struct query_context *context = &query->context;
    struct corner_query *corners = corners_of(context);
    int64_t first_step = context_steps(context);
    pocket_flood(&corners->pocket, context, &query->target);
    corners->pocket_steps += context_steps(context) - first_step;
    struct bounds filled = search_reached_bounds(&corners->pocket.search);
    struct place place;
    if (corners->pocket.state == POCKET_FULL &&
        pocket_find_outside(&corners->pocket, &query->start, query->to.point, &place)) {
        query_cut_off(query, bounds_union(filled, bounds_nearer(query->to.point, place.at)));
        query_aim_at(query, waypoint_on_ground(place));
    }
}

static bool is_searched(void *user_data, struct place place)
{
    return search_reaches(user_data, place);
}

static void pick_fallback_target(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    struct query_context *context = &query->context;
    struct bounds reached = search_reached_bounds(&corners->search);
    struct nearest_request request = {
        .point = query->to.point,
        .range_mm = fixed_sqrt(distance3_squared(query->start.place.at, query->to.point)) + 1,
        .accepts = is_searched,
        .user_data = &corners->search,
        .within = &reached,
    };
    struct place place;
    bool found = nearest_find(&context->nearest, &context->view, &request, &place);
    int64_t squared = context->nearest.best_squared;
    struct waypoint best = found ? waypoint_on_ground(place) : query->start;
    for (uint32_t vertex = 0; vertex < corners->link_graph.vertices.count; vertex++) {
        if (search_reached_vertex(&corners->search, vertex)) {
            link_graph_nearest(&corners->link_graph, vertex, query->to.point, &squared, &best);
        }
    }
    query->is_proven = true;
    corners->has_fallback = true;
    query_cut_off(query, context->level->links->items.count > 0 ? BOUNDS_EVERYWHERE : reached);
    query_aim_at(query, best);
}

static void take_search(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    struct query_context *context = &query->context;
    search_read(&corners->search, &context->walk);
    bool is_tight = tighten(&query->tightener, &context->view, &context->walk, &query->other);
    const waypoint_array *found = is_tight ? &query->other : &context->walk;
    if (waypoints_cost(found) < query->best_cost) {
        query_keep(query, found);
    }
    query->phase = QUERY_DONE;
}

static void run_search(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    struct query_context *context = &query->context;
    enum search_state state = search_step(&corners->search, query->best_cost);
    bool can_prove = !query->is_proven && context->terrain->is_flat;
    if (state == SEARCH_FOUND) {
        take_search(query);
    } else if (state == SEARCH_RUNNING) {
        bool is_long = !query->is_proven &&
                       context_steps(context) > corners->search_start_steps + UNPROVEN_SEARCH_STEPS;
        if (is_long && can_prove) {
            run_reach(query);
        } else if (is_long && !corners->has_flooded && context->level->links->items.count > 0) {
            flood_slopes(query);
        } else if (is_long && is_pocket_due(query)) {
            flood_pocket(query);
        }
    } else if (query->best.count > 0) {
        query->phase = QUERY_DONE;
    } else if (can_prove) {
        run_reach(query);
    } else if (corners->has_fallback) {
        query_end_at_start(query);
    } else {
        pick_fallback_target(query);
    }
}

void corner_planner_shorten(struct path_query *query)
{
    if (query->phase == QUERY_ROUTE) {
        run_route(query);
    } else {
        run_search(query);
    }
}
