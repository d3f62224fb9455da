#include "nav/costs/cost_search.h"

enum {
    // The search adds this fraction to its estimates, so its path may cost that much too much.
    WEIGHT_DIVISOR = 64,
    // Refining may take this fraction off a way, so such a way can still beat the known one.
    REFINING_DIVISOR = 32,
    // Joining every pair of object corners takes quadratic time. Corners past this count are joined
    // only to those nearby.
    CLUTTER_CORNERS = 64,
    CLUTTER_REACH_MM = 6000,
    // A node where an object's side meets a boundary stands this far from both.
    CROSSING_GAP_MM = 4,
};

static const struct cost_graph *costs_of(const struct cost_search *search)
{
    return search->router->costs;
}

static uint32_t node_of_vertex(const struct cost_search *search, uint32_t vertex)
{
    const struct cost_graph *costs = costs_of(search);
    size_t baked_count = costs->bake->links.nodes.count;
    return (uint32_t)(vertex < baked_count ? costs->graph.corner_count + vertex
                                           : costs->graph.node_count + vertex - baked_count);
}

// Returns a node's vertex of the link graph, or NULL if it has none.
static const struct link_graph_vertex *vertex_of(const struct cost_search *search, uint32_t node)
{
    const struct cost_graph *costs = costs_of(search);
    const struct link_graph_vertex *vertices = search->link_graph->vertices.items;
    if (node >= costs->graph.corner_count && node < costs->bake->graph.node_count) {
        return &vertices[node - costs->graph.corner_count];
    }
    return node >= costs->graph.node_count && node < search->first_corner
               ? &vertices[node - costs->graph.node_count + costs->bake->links.nodes.count]
               : NULL;
}

static struct place place_of(const struct cost_search *search, uint32_t node)
{
    if (node < costs_of(search)->graph.node_count) {
        return graph_place(&costs_of(search)->graph, node);
    }
    return node < search->first_corner
               ? vertex_of(search, node)->node.place
               : search->obstacle_corners.corners.items[node - search->first_corner].place;
}

static bool is_tangent(const struct cost_search *search, uint32_t node, struct point2 heading)
{
    if (node < search->first_corner) {
        return cost_graph_is_tangent(costs_of(search), node, heading);
    }
    const struct corner *corner =
        &search->obstacle_corners.corners.items[node - search->first_corner].corner;
    bool is_crossing = point2_equal(corner->at, corner->after);
    return is_crossing || corner_side(corner, heading) != SIDE_NONE;
}

static struct cost_node *state_of(struct cost_search *search, uint32_t node)
{
    struct cost_node *state = &search->nodes.items[node];
    if (state->visit != search->visit) {
        *state = (struct cost_node){.visit = search->visit, .estimate = -1};
    }
    return state;
}

static void reserve_nodes(struct cost_search *search)
{
    size_t count = search->first_corner + search->obstacle_corners.corners.count;
    ARRAY_RESERVE(search->nodes, count);
    for (; search->nodes.count < count; search->nodes.count++) {
        search->nodes.items[search->nodes.count].visit = 0;
    }
}

// A node that is not baked gets its estimate when it is joined, unless it is on a link.
static int64_t estimate_of(struct cost_search *search, uint32_t node)
{
    struct cost_node *state = state_of(search, node);
    const struct router *router = &search->router->router;
    if (state->estimate < 0) {
        int64_t length = cost_between(xz_of(place_of(search, node).at), router->goal);
        state->estimate = node < costs_of(search)->graph.node_count
                              ? router_estimate(router, node)
                              : cost_at_price(length, costs_of(search)->least_price);
        budget_spend(search->view->budget, 2);
    }
    return state->estimate;
}

static void offer(struct cost_search *search, uint32_t from, struct graph_edge edge)
{
    if (state_of(search, edge.to)->closed) {
        return;
    }
    const struct cost_node *parent = &search->nodes.items[from];
    int64_t cost = parent->cost + edge.cost;
    // The labels know no way on from a corner that the route could not leave at a tangent.
    int64_t estimate = min_i64(estimate_of(search, edge.to), parent->estimate + edge.cost);
    search->nodes.items[edge.to].estimate = estimate;
    if (cost + estimate <= search->known_cost + search->known_cost / REFINING_DIVISOR) {
        int64_t key = cost + estimate + estimate / WEIGHT_DIVISOR;
        heap_push(&search->heap, (struct heap_item){key, edge.to, (uint32_t)search->offers.count});
        ARRAY_PUSH(search->offers, (struct cost_offer){cost, from, edge.link});
    }
    budget_spend(search->view->budget, 1);
}

static void add_sight(struct cost_search *search, uint32_t from, uint32_t to, int64_t cost)
{
    struct cost_node *state = state_of(search, from);
    ARRAY_PUSH(search->sights, (struct cost_sight){to, state->latest_sight, cost});
    state->latest_sight = (uint32_t)search->sights.count;
    if (state->closed) {
        offer(search, from, (struct graph_edge){to, NAV_NO_LINK, cost});
    }
}

// Joins a new node to another by the straight leg, whatever boundaries that crosses. Returns the
// cost to the goal by way of the other.
static int64_t join_across(struct cost_search *search, uint32_t node, uint32_t other)
{
    struct place from = place_of(search, node);
    struct place to = place_of(search, other);
    struct point2 heading = point2_sub(xz_of(to.at), xz_of(from.at));
    budget_spend(search->view->budget, other % 4 == 0);
    if (node == other || to.cell == NO_CELL || !is_tangent(search, node, heading) ||
        !is_tangent(search, other, heading)) {
        return COST_INFINITE;
    }
    struct cost_router *router = search->router;
    int64_t cost =
        measure_leg(router->view, from, xz_of(to.at), to.cell, &router->refiner.exits).cost;
    if (cost == COST_INFINITE) {
        return COST_INFINITE;
    }
    add_sight(search, node, other, cost);
    add_sight(search, other, node, cost);
    return cost + estimate_of(search, other);
}

// Joins a new node on the ground to the baked nodes in its sight, and gives it its estimate.
static void join_to_graph(struct cost_search *search, uint32_t node)
{
    const struct graph *graph = &costs_of(search)->graph;
    struct waypoint spot = waypoint_on_ground(place_of(search, node));
    terminal_array *terminals = &search->terminals;
    cost_router_terminals(search->router, &spot, ROUTE_UNLIMITED, terminals);
    int64_t estimate = node == search->goal ? 0 : COST_INFINITE;
    for (size_t i = 0; i < terminals->count && estimate > 0; i++) {
        const struct terminal *terminal = &terminals->items[i];
        estimate = min_i64(estimate, terminal->cost + estimate_of(search, terminal->node));
    }
    if (node != search->goal) {
        state_of(search, node)->estimate = estimate;
        estimate = min_i64(estimate, join_across(search, node, search->goal));
    }
    state_of(search, node)->estimate = estimate;
    for (size_t i = 0; i < terminals->count; i++) {
        const struct terminal *terminal = &terminals->items[i];
        struct point2 at = graph->nodes.items[terminal->node].corner.at;
        if (is_tangent(search, node, point2_sub(at, waypoint_xz(&spot)))) {
            add_sight(search, node, terminal->node, terminal->cost);
            add_sight(search, terminal->node, node, terminal->cost);
        }
    }
}

// Joins a new node to the graph, and to the other nodes that are not baked and come before it.
static void join(struct cost_search *search, uint32_t node)
{
    join_to_graph(search, node);
    uint32_t first_clutter = search->first_corner + CLUTTER_CORNERS;
    uint32_t end = node < first_clutter ? node : search->first_corner;
    for (uint32_t other = (uint32_t)costs_of(search)->graph.node_count; other < end; other++) {
        if (other != search->goal && node != search->goal) {
            join_across(search, node, other);
        }
    }
    search->nearby.count = 0;
    if (node >= first_clutter) {
        obstacle_corners_near(&search->obstacle_corners, search->view,
                              xz_of(place_of(search, node).at), CLUTTER_REACH_MM, &search->nearby);
    }
    for (size_t i = 0; i < search->nearby.count; i++) {
        if (search->first_corner + search->nearby.items[i] < node) {
            join_across(search, node, search->first_corner + search->nearby.items[i]);
        }
    }
}

// A path may also bend where an object's side meets a boundary. This adds a node at each such point
// on the side that leads to a corner, just on the cheaper ground. It is a corner with no
// neighbours.
static void add_crossings(struct cost_search *search, struct obstacle_corner from)
{
    struct terrain *terrain = search->view->terrain;
    const int32_t *prices = navmesh_of(terrain)->prices;
    cell_exits *exits = &search->router->refiner.exits;
    struct corner side = from.corner;
    navmesh_walk_cells(terrain, from.place.cell, side.at, side.before, exits);
    budget_spend(search->view->budget, 1 + (int64_t)exits->count / 4);
    struct point2 along =
        point2_between((struct point2){0, 0}, point2_sub(side.before, side.at), CROSSING_GAP_MM,
                       max_i64(1, fixed_sqrt(distance_squared(side.at, side.before))));
    struct point2 outwards = {-along.z, along.x};
    for (size_t i = 1; i < exits->count; i++) {
        int32_t rise = prices[exits->items[i].cell] - prices[exits->items[i - 1].cell];
        if (rise == 0) {
            continue;
        }
        struct point2 at =
            point2_add(fraction_point(side.at, side.before, exits->items[i - 1].at), outwards);
        at = rise < 0 ? point2_add(at, along) : point2_sub(at, along);
        struct walk_end end = navmesh_walk(terrain, from.place.cell, side.at, at, FRACTION_ONE);
        if (end.blocked) {
            continue;
        }
        struct place place = {at_height(at, terrain->height(terrain, end.cell, at)), end.cell};
        if (!view_cover(search->view, place.at)) {
            ARRAY_PUSH(search->obstacle_corners.corners,
                       (struct obstacle_corner){{at, at, at}, place});
        }
    }
}

// The ends of the leg that a piece blocked are joined to its corners, even across boundaries.
static void add_obstacle(struct cost_search *search, const struct obstacle_piece *piece,
                         uint32_t from, uint32_t to)
{
    size_t first = search->obstacle_corners.corners.count;
    obstacle_corners_add(&search->obstacle_corners, search->view, piece);
    size_t end = search->obstacle_corners.corners.count;
    for (size_t i = first; i < end && end < CLUTTER_CORNERS; i++) {
        add_crossings(search, search->obstacle_corners.corners.items[i]);
    }
    reserve_nodes(search);
    for (size_t i = first; i < search->obstacle_corners.corners.count; i++) {
        uint32_t node = search->first_corner + (uint32_t)i;
        join(search, node);
        join_across(search, node, from);
        join_across(search, node, to);
    }
}

static void offer_links(struct cost_search *search, uint32_t node,
                        const struct link_graph_vertex *vertex)
{
    const struct corner_bake *bake = costs_of(search)->bake;
    const struct link_graph *link_graph = search->link_graph;
    for (uint32_t i = vertex->first_edge; i != NO_LINK_GRAPH_EDGE;
         i = link_graph->edges.items[i].next) {
        const struct link_graph_edge *edge = &link_graph->edges.items[i];
        int64_t cost =
            measure_on_link(vertex->node.at, link_graph->vertices.items[edge->to].node.at,
                            measure_link_price(&bake->navmesh, &bake->links, edge->link));
        // As in the graph, the ground wins a tie.
        offer(search, node,
              (struct graph_edge){node_of_vertex(search, edge->to), edge->link, cost + 1});
    }
}

static void close_node(struct cost_search *search, uint32_t node, struct cost_offer way)
{
    const struct graph *graph = &costs_of(search)->graph;
    struct cost_node *state = state_of(search, node);
    state->closed = true;
    state->cost = way.cost;
    state->parent = way.parent;
    state->link = way.link;
    for (uint32_t i = state->latest_sight; i != 0; i = search->sights.items[i - 1].earlier) {
        struct cost_sight sight = search->sights.items[i - 1];
        offer(search, node, (struct graph_edge){sight.to, NAV_NO_LINK, sight.cost});
    }
    struct edge_run run =
        node < graph->node_count ? graph_side_edges(graph, node, SIDE_NONE) : (struct edge_run){0};
    for (uint32_t i = run.first; i < run.end; i++) {
        struct graph_edge edge = graph_edge_at(graph, node, i);
        if (edge.link == NAV_NO_LINK) {
            offer(search, node, edge);
        }
    }
    const struct link_graph_vertex *vertex = vertex_of(search, node);
    if (vertex) {
        offer_links(search, node, vertex);
    }
}

static void begin(struct cost_search *search, const struct waypoint *goal)
{
    const struct link_graph *link_graph = search->link_graph;
    struct router *router = &search->router->router;
    search->first_corner = node_of_vertex(search, (uint32_t)link_graph->vertices.count);
    search->goal = node_of_vertex(search, link_graph->goal);
    search->visit++;
    search->sights.count = 0;
    search->offers.count = 0;
    search->heap.count = 0;
    obstacle_corners_clear(&search->obstacle_corners);
    reserve_nodes(search);
    cost_router_terminals(search->router, goal, ROUTE_UNLIMITED, &router->goals);
    router_aim_at_goals(router, waypoint_xz(goal));
    uint32_t start = node_of_vertex(search, link_graph->start);
    for (uint32_t node = start; node < search->first_corner; node++) {
        if (place_of(search, node).cell != NO_CELL) {
            join(search, node);
        }
    }
    // A start on a link has no estimate that could cap those of its neighbours.
    if (place_of(search, start).cell == NO_CELL) {
        state_of(search, start)->estimate = search->known_cost;
    }
    close_node(search, start, (struct cost_offer){0, NO_NODE, NAV_NO_LINK});
}

static void read_way(const struct cost_search *search, waypoint_array *walk)
{
    walk->count = 0;
    for (uint32_t node = search->goal; node != NO_NODE; node = search->nodes.items[node].parent) {
        ARRAY_PUSH(*walk, (struct waypoint){place_of(search, node),
                                            .link = search->nodes.items[node].link});
    }
    waypoints_reverse(walk, 0);
}

bool cost_search_run(struct cost_search *search, const struct waypoint *goal, int64_t known_cost,
                     waypoint_array *walk)
{
    search->known_cost = known_cost;
    begin(search, goal);
    while (search->heap.count > 0 && !state_of(search, search->goal)->closed) {
        struct heap_item item = heap_pop(&search->heap);
        struct cost_offer way = search->offers.items[item.data];
        budget_spend(search->view->budget, 1);
        if (state_of(search, item.id)->closed) {
            continue;
        }
        struct leg leg = leg_between(place_of(search, way.parent), place_of(search, item.id).at);
        struct passage passage;
        if (way.link == NAV_NO_LINK && view_first_passage(search->view, &leg, &passage)) {
            add_obstacle(search, passage.piece, way.parent, item.id);
        } else {
            close_node(search, item.id, way);
        }
    }
    bool is_found = state_of(search, search->goal)->closed;
    if (is_found) {
        read_way(search, walk);
    }
    return is_found;
}

void cost_search_finish(struct cost_search *search)
{
    ARRAY_FREE(search->nodes);
    ARRAY_FREE(search->sights);
    ARRAY_FREE(search->offers);
    ARRAY_FREE(search->heap);
    ARRAY_FREE(search->terminals);
    obstacle_corners_finish(&search->obstacle_corners);
    ARRAY_FREE(search->nearby);
}
