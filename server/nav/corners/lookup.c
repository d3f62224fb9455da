#include "nav/corners/lookup.h"

// A word of the hub table holds, from the top, an epoch, a cost and the goal terminal that gives
// it. Epochs count down, so the lower word is always the better one and the table needs no
// clearing. The four costs that make up a route are each below LABEL_COST_LIMIT, so their sum fits.
enum {
    TERMINAL_BITS = 21,
    EPOCH_SHIFT = TERMINAL_BITS + 32,
    FIRST_EPOCH = (1 << (64 - EPOCH_SHIFT)) - 2,
};

static uint64_t lower(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t shifted(int64_t cost)
{
    return (uint64_t)cost << TERMINAL_BITS;
}

static void begin_epoch(struct router *router)
{
    if (router->epoch == 0) {
        for (size_t i = 0; i < router->routing.graph->node_count; i++) {
            router->hub_table[i] = (uint64_t)(FIRST_EPOCH + 1) << EPOCH_SHIFT;
        }
        router->epoch = FIRST_EPOCH + 1;
    }
    router->epoch--;
}

void lookup_scatter(struct router *router)
{
    const struct labels *labels = router->routing.labels;
    const struct label_entry *entries = labels->entries.items;
    uint64_t *table = router->hub_table;
    begin_epoch(router);
    for (size_t i = 0; i < router->goals.count; i++) {
        const struct terminal *goal = &router->goals.items[i];
        uint64_t base = router->epoch << EPOCH_SHIFT | shifted(goal->cost) | i;
        table[goal->range.rank] = lower(table[goal->range.rank], base);
        for (uint32_t j = goal->range.first, end = goal->range.end; j < end; j++) {
            table[entries[j].hub] = lower(table[entries[j].hub], base + shifted(entries[j].cost));
        }
    }
}

static uint64_t best_word(const struct router *router, struct label_range range)
{
    const struct label_entry *entries = router->routing.labels->entries.items;
    uint64_t best = router->hub_table[range.rank];
    for (uint32_t i = range.first; i < range.end; i++) {
        best = lower(best, router->hub_table[entries[i].hub] + shifted(entries[i].cost));
    }
    return best;
}

int64_t lookup_cost(const struct router *router, uint32_t node)
{
    const struct labels *labels = router->routing.labels;
    uint64_t word = best_word(router, labels_all(labels, node));
    return word >> EPOCH_SHIFT == router->epoch ? (int64_t)(uint32_t)(word >> TERMINAL_BITS)
                                                : COST_INFINITE;
}

// Returns the hub through which a start terminal gets the table word `word`.
static uint32_t winning_hub(const struct router *router, const struct terminal *start,
                            uint64_t word)
{
    const struct labels *labels = router->routing.labels;
    for (uint32_t i = start->range.first; i < start->range.end; i++) {
        struct label_entry entry = labels->entries.items[i];
        if (router->hub_table[entry.hub] + shifted(entry.cost) == word) {
            return entry.hub;
        }
    }
    return start->range.rank;
}

// Returns the link of the cheapest edge between two nodes, or NAV_NO_LINK if that edge is on the
// ground.
static uint32_t link_between(const struct router *router, uint32_t from, uint32_t to)
{
    const struct graph *graph = router->routing.graph;
    size_t end = router->bake->graph.node_count;
    struct graph_edge best = {to, NAV_NO_LINK, COST_INFINITE};
    if (from < graph->corner_count || to < graph->corner_count || from >= end || to >= end) {
        return NAV_NO_LINK;
    }
    for (uint32_t i = graph->nodes.items[from].first; i < graph->nodes.items[from + 1].first; i++) {
        if (graph_edge_end(graph, i) == to && graph_edge_at(graph, from, i).cost < best.cost) {
            best = graph_edge_at(graph, from, i);
        }
    }
    return best.link;
}

// Appends the nodes from a terminal to one of its hubs.
static void read_way(const struct labels *labels, const struct terminal *terminal, uint32_t hub,
                     index_array *nodes)
{
    if (hub == terminal->range.rank) {
        ARRAY_PUSH(*nodes, terminal->node);
        return;
    }
    uint32_t entry = terminal->range.first;
    while (labels->entries.items[entry].hub != hub) {
        entry++;
    }
    hub_paths_read(&labels->hub_paths, labels->hub_path_starts.items[entry], nodes);
}

// Appends the path from the start to the hub, and then the goal's path to the hub in reverse.
static void add_waypoints(struct router *router, const struct terminal *start,
                          const struct terminal *goal, uint32_t hub, waypoint_array *route)
{
    const struct graph *graph = router->routing.graph;
    router->nodes.count = 0;
    read_way(router->routing.labels, start, hub, &router->nodes);
    size_t half = router->nodes.count;
    read_way(router->routing.labels, goal, hub, &router->nodes);
    const uint32_t *nodes = router->nodes.items;
    size_t count = router->nodes.count - 1;
    ARRAY_RESERVE(*route, route->count + count);
    struct waypoint *waypoints = route->items + route->count;
    route->count += count;
    uint32_t before = NO_NODE;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = nodes[i < half ? i : count - 1 - (i - half)];
        uint32_t link = i == 0 ? start->link : link_between(router, before, node);
        waypoints[i] = (struct waypoint){.place = graph_place(graph, node), .link = link};
        before = node;
    }
}

const struct terminal *lookup_route(struct router *router, waypoint_array *route)
{
    const struct terminal *start = NULL;
    uint64_t best = (router->epoch + 1) << EPOCH_SHIFT;
    for (size_t i = 0; i < router->starts.count; i++) {
        const struct terminal *terminal = &router->starts.items[i];
        uint64_t word = shifted(terminal->cost) + best_word(router, terminal->range);
        if (word < best) {
            best = word;
            start = terminal;
        }
    }
    if (!start) {
        return NULL;
    }
    const struct terminal *goal = &router->goals.items[best & ((1U << TERMINAL_BITS) - 1)];
    router->cost = (uint32_t)(best >> TERMINAL_BITS);
    uint32_t hub = winning_hub(router, start, best - shifted(start->cost));
    add_waypoints(router, start, goal, hub, route);
    return goal;
}
