#include "nav/costs/cost_router.h"

enum {
    // Ground is open if a corner sees this many others on average.
    OPEN_VIEW = 40,
    // The first try on open ground is for a route within this fraction of the straight line.
    GUESS_DIVISOR = 16,
    // Rounding adds less than this fraction to a route's cost.
    ROUNDING_DIVISOR = 100,
    // A straight way within this fraction of the least that any way could cost is taken at once.
    DIRECT_SLACK_DIVISOR = 100,
    // Refining seldom takes more than this fraction off the cost of a straight way.
    DIRECT_GAIN_DIVISOR = 5,
};

void cost_router_init(struct cost_router *router, const struct cost_graph *costs,
                      struct world_view *bare, struct budget *budget)
{
    *router = (struct cost_router){.costs = costs, .view = bare};
    struct routing routing = {&costs->graph, &costs->labels, &costs->landmarks, costs->least_price};
    router_init_on(&router->router, costs->bake, routing, budget);
    router->refiner.costs = costs;
}

void cost_router_finish(struct cost_router *router)
{
    router_finish(&router->router);
    refiner_finish(&router->refiner);
    ARRAY_FREE(router->cells);
    ARRAY_FREE(router->direct);
}

static void add_terminal(const struct cost_graph *costs, struct terminal terminal,
                         struct point2 heading, enum side solid, terminal_array *terminals)
{
    if (costs->labels.nodes.count > 0) {
        terminal.range = labels_select(&costs->labels, &costs->graph,
                                       (struct approach){terminal.node, heading, solid});
    }
    ARRAY_PUSH(*terminals, terminal);
}

static void add_link_ends(const struct cost_graph *costs, const struct waypoint *spot,
                          terminal_array *terminals)
{
    const struct links *links = &costs->bake->links;
    const struct baked_link *link = &links->items.items[spot->link];
    int32_t price = measure_link_price(&costs->bake->navmesh, links, spot->link);
    const uint32_t ends[] = {link->from, link->to};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct terminal terminal = {
            (uint32_t)costs->graph.corner_count + ends[i], spot->link,
            .cost = measure_on_link(spot->place.at, links->nodes.items[ends[i]].at, price)};
        add_terminal(costs, terminal, (struct point2){0, 0}, SIDE_NONE, terminals);
    }
}

// Finds the ground that a route within a limit can cover. Returns false if that rules out little.
static bool find_ellipse(const struct cost_graph *costs, struct place place,
                         struct route_limit limit, struct ellipse *ellipse)
{
    return limit.cost < INT64_MAX / COST_PLAIN / COST_PER_MM &&
           ellipse_init(ellipse, &costs->bake->navmesh, xz_of(place.at), xz_of(limit.towards.at),
                        limit.cost * COST_PLAIN / costs->least_price);
}

static void add_nodes_in_sight(struct cost_router *router, struct place place,
                               struct route_limit limit, terminal_array *terminals)
{
    const struct cost_graph *costs = router->costs;
    const struct sweep *sweep = &router->router.sweep;
    int32_t price = costs->bake->navmesh.prices[place.cell];
    struct ellipse ellipse;
    bool is_thin = find_ellipse(costs, place, limit, &ellipse);
    cost_graph_sweep(costs, &router->router.sweep, place, limit.towards.cell,
                     is_thin ? &ellipse : NULL);
    for (size_t i = 0; i < sweep->nodes.count; i++) {
        uint32_t node = sweep->nodes.items[i];
        const struct corner *corner = &costs->graph.nodes.items[node].corner;
        struct point2 heading = point2_sub(corner->at, xz_of(place.at));
        bool is_corner = node < costs->graph.corner_count;
        enum side solid = is_corner ? corner_side(corner, heading) : SIDE_NONE;
        if (solid == SIDE_NONE && is_corner) {
            continue;
        }
        int64_t cost = cost_graph_sight_cost(costs, xz_of(place.at), node, price);
        if (limit.cost == COST_INFINITE ||
            cost + router_least_cost(&router->router, corner->at, xz_of(limit.towards.at)) <=
                limit.cost) {
            add_terminal(costs, (struct terminal){node, NAV_NO_LINK, .cost = cost}, heading, solid,
                         terminals);
        }
    }
    budget_spend(router->router.budget, TICKS_PER_STEP + 2 * (int64_t)sweep->nodes.count);
}

void cost_router_terminals(struct cost_router *router, const struct waypoint *spot,
                           struct route_limit limit, terminal_array *terminals)
{
    terminals->count = 0;
    if (spot->place.cell == NO_CELL) {
        add_link_ends(router->costs, spot, terminals);
        return;
    }
    navmesh_cells_at(&router->costs->bake->navmesh, spot->place, &router->cells);
    for (size_t i = 0; i < router->cells.count; i++) {
        add_nodes_in_sight(router, (struct place){spot->place.at, router->cells.items[i]}, limit,
                           terminals);
    }
}

// Measures the straight way between two spots, which is blocked unless they are both on the ground
// or both on one link.
static struct leg_measure measure_direct(struct cost_router *router, const struct waypoint *from,
                                         const struct waypoint *to)
{
    const struct corner_bake *bake = router->costs->bake;
    if (from->place.cell != NO_CELL && to->place.cell != NO_CELL) {
        return measure_leg(router->view, from->place, waypoint_xz(to), to->place.cell,
                           &router->refiner.exits);
    }
    if (from->place.cell != to->place.cell || from->link != to->link) {
        return (struct leg_measure){.cost = COST_INFINITE};
    }
    int32_t price = measure_link_price(&bake->navmesh, &bake->links, to->link);
    return (struct leg_measure){measure_on_link(from->place.at, to->place.at, price), price,
                                NO_CELL};
}

// Returns the cost of the way through the graph's nodes, before it is refined.
static int64_t find_in_graph(struct cost_router *router, const struct waypoint *from,
                             const struct waypoint *to, int64_t limit, waypoint_array *route)
{
    cost_router_terminals(router, from, (struct route_limit){to->place, limit},
                          &router->router.starts);
    if (router->router.starts.count == 0) {
        return COST_INFINITE;
    }
    cost_router_terminals(router, to, (struct route_limit){from->place, limit},
                          &router->router.goals);
    return router_join(&router->router, from, to, false, route) ? router->router.cost
                                                                : COST_INFINITE;
}

// On open ground each end sees many nodes, yet most routes are almost straight. So a first try
// takes only the nodes that such a route could have. Any route through another costs more than the
// guess, and a route that the first try finds is a limit for the second.
static int64_t find_by_guess(struct cost_router *router, const struct waypoint *from,
                             const struct waypoint *to, int64_t limit, waypoint_array *route)
{
    const struct corner_bake *bake = router->costs->bake;
    if (bake->graph.mean_view < OPEN_VIEW || from->place.cell == NO_CELL ||
        to->place.cell == NO_CELL) {
        return find_in_graph(router, from, to, limit, route);
    }
    const int32_t *prices = bake->navmesh.prices;
    int64_t guess =
        cost_at_price(cost_between(waypoint_xz(from), waypoint_xz(to)),
                      (int32_t)min_i64(prices[from->place.cell], prices[to->place.cell]));
    guess += guess / GUESS_DIVISOR;
    struct ellipse ellipse;
    if (guess < limit && find_ellipse(router->costs, from->place,
                                      (struct route_limit){to->place, guess}, &ellipse)) {
        int64_t cost = find_in_graph(router, from, to, guess, route);
        if (cost <= guess) {
            return cost;
        }
        limit = min_i64(limit, cost + cost / ROUNDING_DIVISOR + COST_PER_MM);
    }
    return find_in_graph(router, from, to, limit, route);
}

// The graph's way may go up to a spacing out of its way to touch a node. So where the straight way
// costs about the same, only refining both tells which is cheaper.
int64_t cost_router_find(struct cost_router *router, const struct waypoint *from,
                         const struct waypoint *to, waypoint_array *route)
{
    const struct cost_graph *costs = router->costs;
    struct leg_measure direct = measure_direct(router, from, to);
    int64_t least =
        cost_at_price(cost_between(waypoint_xz(from), waypoint_xz(to)), costs->least_price);
    int64_t slack = cost_at_price((int64_t)costs->spacing_mm * COST_PER_MM, direct.price);
    int64_t limit = min_i64(direct.cost + slack, COST_INFINITE);
    int64_t cost = direct.cost <= least + least / DIRECT_SLACK_DIVISOR
                       ? COST_INFINITE
                       : find_by_guess(router, from, to, limit, route);
    if (cost < limit) {
        cost = refine_route(&router->refiner, router->view, route);
    }
    if (direct.cost == COST_INFINITE || direct.cost - direct.cost / DIRECT_GAIN_DIVISOR > cost) {
        return cost;
    }
    waypoint_array *way = &router->direct;
    way->count = 0;
    ARRAY_PUSH(*way, *from);
    ARRAY_PUSH(*way, *to);
    int64_t direct_cost = refine(&router->refiner, router->view, way);
    if (direct_cost <= cost) {
        route->count = 0;
        ARRAY_APPEND(*route, way->items, way->count);
    }
    return min_i64(cost, direct_cost);
}
