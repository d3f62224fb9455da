#include "nav/planners/frontier.h"

#include "nav/corners/sights.h"

enum {
    // Unless it is exact, the search adds this fraction to its estimates, so its path may be that
    // much too long.
    WEIGHT_DIVISOR = 20
};

void frontier_reserve(struct corner_search *search, size_t count)
{
    ARRAY_RESERVE(search->states, count);
    for (; search->states.count < count; search->states.count++) {
        search->states.items[search->states.count].visit = 0;
    }
}

int64_t frontier_estimate(struct corner_search *search, uint32_t node, int64_t ceiling)
{
    struct search_node *node_state = state_of(search, node);
    if (node_state->estimate < 0) {
        bool is_baked = node < graph_of(search)->node_count && !search->exact;
        node_state->estimate = is_baked ? router_estimate(&search->corners->router, node)
                                        : straight_cost(search, node);
        budget_spend(search->context->view.budget, 2);
    }
    node_state->estimate = min_i64(node_state->estimate, ceiling);
    return node_state->estimate;
}

int64_t frontier_key(const struct corner_search *search, int64_t cost, int64_t estimate)
{
    return cost + estimate + (search->exact ? 0 : estimate / WEIGHT_DIVISOR);
}

static void offer(struct corner_search *search, uint32_t from, uint32_t to, int64_t cost,
                  uint32_t link)
{
    const struct search_node *parent = &search->states.items[from];
    if (is_settled(search, to, parent->cost + cost)) {
        return;
    }
    int64_t estimate =
        frontier_estimate(search, to, min_i64(parent->estimate + cost, COST_INFINITE));
    // No node is nearer to the goal than its neighbour is, less the leg between them.
    if (search->is_in_clutter && to >= search->first_corner &&
        !state_of(search, to)->has_own_estimate) {
        estimate = max_i64(estimate, parent->estimate - cost);
    }
    int64_t key = frontier_key(search, parent->cost + cost, estimate);
    heap_push(&search->heap, (struct heap_item){key, to, (uint32_t)search->offers.count});
    ARRAY_PUSH(search->offers, (struct search_offer){parent->cost + cost, from, link});
    budget_spend(search->context->view.budget, 1);
}

enum side frontier_bend(const struct corner_search *search, uint32_t node, struct point2 *heading)
{
    const struct corner *corner = corner_of(search, node);
    *heading = (struct point2){0, 0};
    if (!corner || !search->is_first_pass ||
        search->states.items[search->states.items[node].parent].allows_slack) {
        return SIDE_NONE;
    }
    *heading = point2_sub(corner->at, point_of(search, search->states.items[node].parent));
    return heading->x == 0 && heading->z == 0 ? SIDE_NONE : corner_side(corner, *heading);
}

void frontier_offer_sight(struct corner_search *search, uint32_t from, struct search_sight sight)
{
    struct point2 heading;
    enum side solid = frontier_bend(search, from, &heading);
    struct point2 onward = point2_sub(point_of(search, sight.to), point_of(search, from));
    if (solid == SIDE_NONE || (solid * cross(heading, onward) >= 0 &&
                               corner_side(corner_of(search, from), onward) == solid)) {
        offer(search, from, sight.to, sight.cost, NAV_NO_LINK);
    }
}

static void offer_baked_edges(struct corner_search *search, uint32_t index)
{
    const struct graph *graph = graph_of(search);
    struct point2 heading;
    enum side solid = frontier_bend(search, index, &heading);
    struct edge_run taut = graph_taut_edges(graph, index, heading, solid);
    const struct labels *labels = &search->corners->bake->labels;
    // Most of these are about to get their estimates, from labels that are seldom in the cache.
    for (uint32_t i = taut.first; labels->nodes.count > 0 && i < taut.end; i++) {
        labels_prefetch(labels, labels_all(labels, graph_edge_end(graph, i)));
    }
    for (uint32_t i = taut.first; i < taut.end; i++) {
        struct graph_edge edge = graph_edge_at(graph, index, i);
        if (edge.link == NAV_NO_LINK) {
            offer(search, index, edge.to, edge.cost, NAV_NO_LINK);
        }
    }
}

// This stands in for the baked edges on a level that has too many lines of sight to bake.
static void offer_unbaked_sights(struct corner_search *search, uint32_t node)
{
    struct router *router = &search->corners->router;
    struct approach approach = {.node = node};
    approach.solid = frontier_bend(search, node, &approach.heading);
    sights_find(&router->sweep, router->bake, approach, NULL, router->budget);
    struct point2 at = graph_of(search)->nodes.items[node].corner.at;
    for (size_t i = 0; i < router->sweep.nodes.count; i++) {
        uint32_t to = router->sweep.nodes.items[i];
        int64_t cost = cost_between(at, graph_of(search)->nodes.items[to].corner.at);
        offer(search, node, to, max_i64(1, cost), NAV_NO_LINK);
    }
}

static void offer_link_graph_edges(struct corner_search *search, uint32_t node)
{
    const struct link_graph *link_graph = &search->corners->link_graph;
    for (uint32_t i = vertex_of(search, node)->first_edge; i != NO_LINK_GRAPH_EDGE;
         i = link_graph->edges.items[i].next) {
        const struct link_graph_edge *edge = &link_graph->edges.items[i];
        uint32_t to = (uint32_t)graph_of(search)->corner_count + edge->to;
        // As in the graph, the ground wins a tie.
        int64_t cost = cost_between(point_of(search, node), point_of(search, to)) + 1;
        offer(search, node, to, cost, edge->link);
    }
}

void frontier_close(struct corner_search *search, uint32_t node, struct search_offer way)
{
    struct search_node *node_state = state_of(search, node);
    node_state->closed = true;
    node_state->cost = way.cost;
    node_state->parent = way.parent;
    node_state->link = way.link;
    for (uint32_t i = node_state->latest_sight; i != 0; i = search->sights.items[i - 1].earlier) {
        frontier_offer_sight(search, node, search->sights.items[i - 1]);
    }
    if (node < graph_of(search)->node_count && !search->is_in_clutter) {
        (graph_of(search)->lacks_sights ? offer_unbaked_sights : offer_baked_edges)(search, node);
    }
    if (!corner_of(search, node)) {
        offer_link_graph_edges(search, node);
    }
}
