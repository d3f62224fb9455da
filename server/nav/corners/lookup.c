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
        for (size_t i = 0; i < router->atlas->graph.node_count; i++) {
            router->hub_table[i] = (uint64_t)(FIRST_EPOCH + 1) << EPOCH_SHIFT;
        }
        router->epoch = FIRST_EPOCH + 1;
    }
    router->epoch--;
}

// Keeps the entries whose first edge bends round the terminal's corner, or goes straight on.
static void select_entries(const struct labels *labels, struct terminal *terminal)
{
    const struct label_node *label = &labels->nodes.items[terminal->node];
    bool is_left = terminal->solid == SIDE_LEFT;
    terminal->first_entry = is_left ? label->split_entry : label->first_entry;
    if (terminal->solid == SIDE_NONE) {
        terminal->end_entry = label[1].first_entry;
        return;
    }
    const struct label_fan *fan =
        labels->fans.items + (is_left ? label->split_fan : label->first_fan);
    const struct label_fan *end =
        labels->fans.items + (is_left ? label[1].first_fan : label->split_fan);
    terminal->end_entry = terminal->first_entry;
    for (; fan < end && terminal->solid * cross(terminal->heading, fan->heading) >= 0; fan++) {
        terminal->end_entry = fan->end;
    }
}

void lookup_scatter(struct router *router)
{
    const struct labels *labels = &router->atlas->labels;
    const struct label_entry *entries = labels->entries.items;
    uint64_t *table = router->hub_table;
    begin_epoch(router);
    for (size_t i = 0; i < router->goals.count; i++) {
        struct terminal *goal = &router->goals.items[i];
        select_entries(labels, goal);
        uint64_t base = router->epoch << EPOCH_SHIFT | shifted(goal->cost) | i;
        uint32_t rank = labels->nodes.items[goal->node].rank;
        table[rank] = lower(table[rank], base);
        for (uint32_t j = goal->first_entry, end = goal->end_entry; j < end; j++) {
            table[entries[j].hub] = lower(table[entries[j].hub], base + shifted(entries[j].cost));
        }
    }
}

static uint64_t best_word(const struct router *router, uint32_t node, uint32_t first, uint32_t end)
{
    const struct labels *labels = &router->atlas->labels;
    const struct label_entry *entries = labels->entries.items;
    uint64_t best = router->hub_table[labels->nodes.items[node].rank];
    for (uint32_t i = first; i < end; i++) {
        best = lower(best, router->hub_table[entries[i].hub] + shifted(entries[i].cost));
    }
    return best;
}

int64_t lookup_cost(const struct router *router, uint32_t node)
{
    const struct label_node *label = &router->atlas->labels.nodes.items[node];
    uint64_t word = best_word(router, node, label->first_entry, label[1].first_entry);
    return word >> EPOCH_SHIFT == router->epoch ? (int64_t)(uint32_t)(word >> TERMINAL_BITS)
                                                : COST_INFINITE;
}

// The hub that gave a start its word.
static uint32_t winning_hub(const struct router *router, const struct terminal *start,
                            uint64_t word)
{
    const struct labels *labels = &router->atlas->labels;
    for (uint32_t i = start->first_entry; i < start->end_entry; i++) {
        struct label_entry entry = labels->entries.items[i];
        if (router->hub_table[entry.hub] + shifted(entry.cost) == word) {
            return entry.hub;
        }
    }
    return labels->nodes.items[start->node].rank;
}

// Appends the nodes from a terminal to one of its hubs, each with the link that leads to it.
static void follow_hops(const struct atlas *atlas, const struct terminal *terminal, uint32_t hub,
                        waypoint_array *route)
{
    const struct labels *labels = &atlas->labels;
    const struct graph *graph = &atlas->graph;
    uint32_t node = terminal->node;
    uint32_t entry = terminal->first_entry;
    while (entry < terminal->end_entry && labels->entries.items[entry].hub != hub) {
        entry++;
    }
    ARRAY_PUSH(*route,
               (struct waypoint){.place = graph_place(graph, node), .link = terminal->link});
    while (labels->nodes.items[node].rank != hub) {
        struct label_hop hop = labels->hops.items[entry];
        const struct graph_edge *edge =
            &graph->edges.items[graph->nodes.items[node].first + hop.edge];
        node = edge->to;
        entry = labels->nodes.items[node].first_entry + hop.entry;
        ARRAY_PUSH(*route,
                   (struct waypoint){.place = graph_place(graph, node), .link = edge->link});
    }
}

const struct terminal *lookup_route(struct router *router, waypoint_array *route)
{
    const struct terminal *start = NULL;
    uint64_t best = (router->epoch + 1) << EPOCH_SHIFT;
    for (size_t i = 0; i < router->starts.count; i++) {
        struct terminal *terminal = &router->starts.items[i];
        select_entries(&router->atlas->labels, terminal);
        uint64_t word =
            shifted(terminal->cost) +
            best_word(router, terminal->node, terminal->first_entry, terminal->end_entry);
        if (word < best) {
            best = word;
            start = terminal;
        }
    }
    if (!start) {
        return NULL;
    }
    const struct terminal *goal = &router->goals.items[best & ((1U << TERMINAL_BITS) - 1)];
    uint32_t hub = winning_hub(router, start, best - shifted(start->cost));
    follow_hops(router->atlas, start, hub, route);

    // The second half is found from the goal's end. Turned round, each node takes the link of the
    // one that was after it, and the hub is not repeated.
    size_t half = route->count;
    follow_hops(router->atlas, goal, hub, route);
    for (size_t i = half; i + 1 < route->count; i++) {
        route->items[i].link = route->items[i + 1].link;
    }
    route->count--;
    waypoints_reverse(route, half);
    return goal;
}
