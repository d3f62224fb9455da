#include "nav/planners/cost_stages.h"

#include "nav/planners/corner_query.h"
#include "nav/query/result.h"

enum {
    // A detour is good enough if it adds no more than this fraction to the route's cost.
    COST_SLACK_DIVISOR = 50
};

// Refines a clear path, and makes it the best if it is cheaper than that.
static void offer_path(struct path_query *query, waypoint_array *path)
{
    struct query_context *context = &query->context;
    int64_t cost = refine(&corners_of(context)->cost_router.refiner, &context->view, path);
    if (cost < query->best_cost) {
        query_keep(query, path);
        query->best_cost = cost;
    }
}

// Tries the route between two spots, and the detour round what is on it. Returns true if no search
// could do much better than the best path.
static bool try_route(struct path_query *query, const struct waypoint *from,
                      const struct waypoint *to)
{
    struct query_context *context = &query->context;
    int64_t cost = cost_router_find(&corners_of(context)->cost_router, from, to, &context->route);
    if (cost >= query->best_cost) {
        return cost < COST_INFINITE;
    }
    enum detour_result result = corner_planner_walk_route(query);
    if (result == DETOUR_CLEAR) {
        query_keep(query, &context->route);
        query->best_cost = cost;
        return true;
    }
    query->stage = query->stage == NAV_STAGE_ROUTE ? NAV_STAGE_DETOUR : query->stage;
    if (result == DETOUR_FOUND &&
        tighten(&query->tightener, &context->view, &context->walk, &query->other)) {
        offer_path(query, &query->other);
    }
    return !query->request.exact && query->best_cost <= cost + cost / COST_SLACK_DIVISOR;
}

static void search(struct path_query *query, const struct waypoint *from, const struct waypoint *to)
{
    struct query_context *context = &query->context;
    struct corner_query *corners = corners_of(context);
    corner_planner_build_link_graph(query, from, to);
    query->stage = NAV_STAGE_SEARCH;
    if (cost_search_run(&corners->cost_search, to, query->best_cost, &context->walk)) {
        offer_path(query, &context->walk);
    }
}

// Makes the shortest path the best so far, which may change the target. Returns true if it did.
static bool find_shortest_path(struct path_query *query)
{
    struct point3 target = query->target.place.at;
    while (query->phase != QUERY_DONE) {
        corner_planner_shorten(query);
    }
    query->other.count = 0;
    ARRAY_APPEND(query->other, query->best.items, query->best.count);
    query->best_cost = COST_INFINITE;
    offer_path(query, &query->other);
    return !point3_equal(target, query->target.place.at);
}

// A link may lie on the ground, as a boardwalk lies on a marsh. This finds the spot on such a link
// for a spot on the ground, if the link is open and cheaper.
static bool find_cheaper_link(struct query_context *context, const struct waypoint *spot,
                              struct waypoint *on_link)
{
    const struct corner_bake *bake = corners_of(context)->bake;
    if (spot->place.cell == NO_CELL || bake->links.items.count == 0 ||
        !link_locate(&context->link_scratch, &bake->links, &context->filter, spot->place.at,
                     LINK_CONTACT_LINE, on_link)) {
        return false;
    }
    const struct baked_link *link = &bake->links.items.items[on_link->link];
    bool is_on_it = link_points_meet(on_link->place.at, spot->place.at);
    on_link->place.at = spot->place.at;
    return is_on_it && !link_ends_at(&bake->links, link, spot->place.at) &&
           filter_admits(&context->filter, link) &&
           link->price < bake->navmesh.prices[spot->place.cell];
}

static void try_cheaper_links(struct path_query *query)
{
    struct waypoint starts[] = {query->start, query->start};
    struct waypoint goals[] = {query->target, query->target};
    size_t start_count = 1 + find_cheaper_link(&query->context, &starts[0], &starts[1]);
    size_t goal_count = 1 + find_cheaper_link(&query->context, &goals[0], &goals[1]);
    for (size_t i = 1; i < start_count * goal_count; i++) {
        if (!try_route(query, &starts[i / goal_count], &goals[i % goal_count])) {
            search(query, &starts[i / goal_count], &goals[i % goal_count]);
        }
    }
}

void cost_stages_run(struct path_query *query)
{
    query->best.count = 0;
    query->best_cost = COST_INFINITE;
    bool is_settled = try_route(query, &query->start, &query->target);
    if (query->best.count == 0 && find_shortest_path(query)) {
        is_settled = query->best.count == 1 || try_route(query, &query->start, &query->target);
    }
    if (!is_settled) {
        search(query, &query->start, &query->target);
    }
    if (query->best.count > 1) {
        try_cheaper_links(query);
    }
    query->phase = QUERY_DONE;
}
