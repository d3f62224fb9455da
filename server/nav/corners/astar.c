#include "nav/corners/astar.h"

#include "world/large_array.h"

struct astar {
    struct router *router;
    const struct graph *graph;
    const struct landmark_row *rows;
    struct landmark_goal landmark_goal;
    struct point2 from;
    struct point2 to;
    bool ground_only;
};

static struct route_node *state_of(struct astar *astar, uint32_t node)
{
    struct route_node *node_state = &astar->router->states[node];
    if (node_state->visit != astar->router->visit) {
        int64_t estimate =
            router_least_cost(astar->router, astar->graph->nodes.items[node].corner.at, astar->to);
        if (astar->rows) {
            estimate = max_i64(estimate, landmark_bound(&astar->landmark_goal, &astar->rows[node]));
        }
        *node_state = (struct route_node){
            astar->router->visit, COST_INFINITE, estimate, COST_INFINITE, NO_NODE, NAV_NO_LINK,
        };
    }
    return node_state;
}

static void offer(struct astar *astar, uint32_t parent, struct graph_edge edge, int64_t cost)
{
    struct route_node *node_state = state_of(astar, edge.to);
    if (cost + edge.cost < node_state->cost) {
        node_state->cost = cost + edge.cost;
        node_state->parent = parent;
        node_state->link = edge.link;
        __builtin_prefetch(astar->graph->edges.items + astar->graph->nodes.items[edge.to].first);
        heap_push(&astar->router->heap,
                  (struct heap_item){node_state->cost + node_state->estimate, edge.to, 0});
    }
}

// From a corner, a shortest path only goes on by edges that bend round it.
static void expand(struct astar *astar, uint32_t index, bool taut_only)
{
    const struct graph *graph = astar->graph;
    const struct graph_node *node = &graph->nodes.items[index];
    const struct route_node *node_state = &astar->router->states[index];
    struct point2 before = node_state->parent == NO_NODE
                               ? astar->from
                               : graph->nodes.items[node_state->parent].corner.at;
    struct point2 heading = point2_sub(node->corner.at, before);
    bool is_bend = taut_only && index < graph->corner_count;
    enum side solid = is_bend ? corner_side(&node->corner, heading) : SIDE_NONE;
    struct edge_run side = graph_side_edges(graph, index, solid);
    // The search mostly waits for memory, so it prefetches the data of all the edges at once.
    for (uint32_t i = side.first; i < side.end; i++) {
        uint32_t to = graph_edge_end(graph, i);
        __builtin_prefetch(&graph->nodes.items[to]);
        __builtin_prefetch(&astar->router->states[to]);
        __builtin_prefetch(astar->rows ? &astar->rows[to] : NULL);
    }
    struct edge_run taut = graph_taut_edges(graph, index, heading, solid);
    for (uint32_t i = taut.first; i < taut.end; i++) {
        struct graph_edge edge = graph_edge_at(graph, index, i);
        if (edge.link == NAV_NO_LINK || !astar->ground_only) {
            offer(astar, index, edge, node_state->cost);
        }
    }
}

// Returns the last node of the best route, or NO_NODE.
static uint32_t search(struct astar *astar, bool taut_only)
{
    struct router *router = astar->router;
    router->visit++;
    router->heap.count = 0;
    for (size_t i = 0; i < router->goals.count; i++) {
        state_of(astar, router->goals.items[i].node)->finish_cost = router->goals.items[i].cost;
    }
    for (size_t i = 0; i < router->starts.count; i++) {
        const struct terminal *start = &router->starts.items[i];
        offer(astar, NO_NODE, (struct graph_edge){start->node, start->link, start->cost}, 0);
    }
    uint32_t last = NO_NODE;
    int64_t best_cost = COST_INFINITE;
    while (router->heap.count > 0 && router->heap.items[0].key < best_cost) {
        struct heap_item item = heap_pop(&router->heap);
        const struct route_node *node_state = &router->states[item.id];
        if (item.key > node_state->cost + node_state->estimate) {
            continue;
        }
        if (node_state->cost + node_state->finish_cost < best_cost) {
            best_cost = node_state->cost + node_state->finish_cost;
            last = item.id;
        }
        expand(astar, item.id, taut_only);
        budget_spend(router->budget, TICKS_PER_STEP / 4);
    }
    router->cost = best_cost;
    return last;
}

const struct terminal *astar_route(struct router *router, struct point2 from, struct point2 to,
                                   bool ground_only, waypoint_array *route)
{
    const struct graph *graph = router->routing.graph;
    struct astar astar = {
        .router = router,
        .graph = graph,
        .rows = router->hub_table ? NULL : router->routing.landmarks->items,
        .from = from,
        .to = to,
        .ground_only = ground_only,
    };
    if (!router->states) {
        router->states = large_array_alloc(graph->node_count, sizeof *router->states);
    }
    landmark_goal_init(&astar.landmark_goal);
    for (size_t i = 0; astar.rows && i < router->goals.count; i++) {
        const struct terminal *goal = &router->goals.items[i];
        landmark_goal_add(&astar.landmark_goal, &astar.rows[goal->node], goal->cost);
    }
    // Rounding can make the best way to a corner one that bends the wrong way by a hair.
    uint32_t last = search(&astar, true);
    last = last == NO_NODE ? search(&astar, false) : last;

    size_t first = route->count;
    for (uint32_t node = last; node != NO_NODE; node = router->states[node].parent) {
        struct place place = graph_place(graph, node);
        ARRAY_PUSH(*route, (struct waypoint){.place = place, .link = router->states[node].link});
    }
    waypoints_reverse(route, first);
    for (size_t i = 0; i < router->goals.count; i++) {
        if (router->goals.items[i].node == last) {
            return &router->goals.items[i];
        }
    }
    return NULL;
}
