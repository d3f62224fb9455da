#include "nav/corners/lookup.h"

// A word of the hub table holds, from the top, an epoch, a cost and the goal terminal that gives
// it. The last two lie where an entry has its cost and its hub. Epochs count down, so the lower
// word is always the better one and the table needs no clearing. The four costs that make up a
// route are each below LABEL_COST_LIMIT, so their sum fits.
enum {
    EPOCH_SHIFT = 53,
    FIRST_EPOCH = (1 << (64 - EPOCH_SHIFT)) - 2,
};

_Static_assert(LABEL_NODE_BITS + 32 <= EPOCH_SHIFT, "a cost must not reach the epoch");

static uint64_t lower(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t shifted(const struct label_format *format, int64_t cost)
{
    return (uint64_t)cost << format->hub_bits;
}

static int64_t cost_in(const struct label_format *format, uint64_t word)
{
    return (uint32_t)(word >> format->hub_bits);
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
    struct label_format format = labels->format;
    uint64_t *table = router->hub_table;
    begin_epoch(router);
    // These are copied, since the compiler must assume that writing to the table changes them.
    terminal_array goals = router->goals;
    const uint8_t *entries = labels->entries.items;
    uint64_t epoch = router->epoch << EPOCH_SHIFT;
    for (size_t i = 0; i < goals.count; i++) {
        const struct terminal *goal = &goals.items[i];
        uint64_t base = epoch | shifted(&format, goal->cost) | i;
        table[goal->node] = lower(table[goal->node], base);
        const uint8_t *end = entries + (size_t)goal->range.end * format.entry_bytes;
        for (const uint8_t *at = entries + (size_t)goal->range.first * format.entry_bytes; at < end;
             at += format.entry_bytes) {
            uint64_t entry = labels_word(at);
            uint64_t *word = &table[entry & format.hub_mask];
            *word = lower(*word, base + (entry & format.cost_mask));
        }
    }
}

static uint64_t word_through(const struct router *router, const struct label_format *format,
                             const uint8_t *at)
{
    uint64_t entry = labels_word(at);
    return router->hub_table[entry & format->hub_mask] + (entry & format->cost_mask);
}

static inline uint64_t best_word(const struct router *router, uint32_t node,
                                 struct label_range range)
{
    const struct labels *labels = router->routing.labels;
    struct label_format format = labels->format;
    uint64_t best = router->hub_table[node];
    const uint8_t *end = labels_entry(labels, range.end);
    for (const uint8_t *at = labels_entry(labels, range.first); at < end;
         at += format.entry_bytes) {
        best = lower(best, word_through(router, &format, at));
    }
    return best;
}

int64_t lookup_cost(const struct router *router, uint32_t node)
{
    uint64_t word = best_word(router, node, labels_all(router->routing.labels, node));
    return word >> EPOCH_SHIFT == router->epoch ? cost_in(&router->routing.labels->format, word)
                                                : COST_INFINITE;
}

// Lists the nodes from a start terminal to the hub through which it gets the table word `word`.
static void read_from_start(struct router *router, const struct terminal *start, uint64_t word)
{
    const struct labels *labels = router->routing.labels;
    router->nodes.count = 0;
    ARRAY_PUSH(router->nodes, start->node);
    for (uint32_t i = start->range.first; i < start->range.end; i++) {
        if (word_through(router, &labels->format, labels_entry(labels, i)) == word) {
            labels_read_path(labels, start->node, i, &router->nodes);
            return;
        }
    }
}

// Appends the nodes from a goal terminal to that same hub.
static void read_from_goal(struct router *router, const struct terminal *goal)
{
    const struct labels *labels = router->routing.labels;
    uint32_t hub = ARRAY_LAST(router->nodes);
    ARRAY_PUSH(router->nodes, goal->node);
    if (hub != goal->node) {
        uint32_t entry = goal->range.first;
        while (labels_hub(labels, entry) != hub) {
            entry++;
        }
        labels_read_path(labels, goal->node, entry, &router->nodes);
    }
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

// Appends the path from the start to the hub, and then the goal's path to the hub in reverse.
static void add_waypoints(struct router *router, const struct terminal *start,
                          const struct terminal *goal, uint64_t word, waypoint_array *route)
{
    const struct graph *graph = router->routing.graph;
    read_from_start(router, start, word);
    size_t half = router->nodes.count;
    read_from_goal(router, goal);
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
    const struct label_format *format = &router->routing.labels->format;
    const struct terminal *start = NULL;
    uint64_t best = (router->epoch + 1) << EPOCH_SHIFT;
    for (size_t i = 0; i < router->starts.count; i++) {
        const struct terminal *terminal = &router->starts.items[i];
        uint64_t word =
            shifted(format, terminal->cost) + best_word(router, terminal->node, terminal->range);
        start = word < best ? terminal : start;
        best = lower(best, word);
    }
    if (!start) {
        return NULL;
    }
    const struct terminal *goal = &router->goals.items[best & format->hub_mask];
    router->cost = cost_in(format, best);
    add_waypoints(router, start, goal, best - shifted(format, start->cost), route);
    return goal;
}
