#include "nav/corners/graph.h"

#include "world/large_array.h"

#include <stdatomic.h>

enum {
    // Progress is reported after this many nodes.
    NODES_PER_ROUND = 4096,
    VIEW_SAMPLES = 32,
    // The number of edges is forecast from this many nodes.
    FORECAST_SAMPLES = 512,
};

struct graph_builder {
    struct graph *graph;
    const struct graph_source *source;
    // For each node, some nodes that it is joined to on the ground. Each pair is listed once.
    index_array *sights;
    atomic_size_t edge_count;
    // Every node whose number is a multiple of the stride is in the sample, which goes first.
    size_t stride;
    size_t round_start;
    struct sweep sweeps[WORKER_LIMIT];
    // For each worker and node, 1 + the node that saw it last.
    uint32_t *seen_by[WORKER_LIMIT];
};

struct ranked_edge {
    uint32_t to;
    uint32_t entry;
    uint32_t cost;
    enum side solid;
    struct point2 heading;
};

void graph_add_nodes(struct graph *graph, const struct navmesh *navmesh, const struct links *links,
                     const index_array *vertices)
{
    *graph = (struct graph){.corner_count = navmesh->corners.count};
    graph->node_count = graph->corner_count + links->nodes.count + vertices->count;
    graph->nodes.capacity = graph->node_count + 1;
    graph->nodes.items = large_array_alloc(graph->nodes.capacity, sizeof *graph->nodes.items);
    for (size_t i = 0; i < navmesh->corners.count; i++) {
        const struct navmesh_vertex *vertex = &navmesh->vertices.items[navmesh->corners.items[i]];
        struct graph_node node = {.corner = navmesh_corner(navmesh, vertex),
                                  .y = vertex->y,
                                  .cell = vertex->first_edge / 3};
        ARRAY_PUSH(graph->nodes, node);
    }
    for (size_t i = 0; i < links->nodes.count; i++) {
        struct place place = links->nodes.items[i].place;
        struct graph_node node = {
            .corner = {.at = xz_of(place.at)}, .y = place.at.y, .cell = place.cell};
        ARRAY_PUSH(graph->nodes, node);
    }
    for (size_t i = 0; i < vertices->count; i++) {
        const struct navmesh_vertex *vertex = &navmesh->vertices.items[vertices->items[i]];
        struct graph_node node = {.corner.at = navmesh->edges[vertex->first_edge].from,
                                  .y = vertex->y,
                                  .cell = vertex->first_edge / 3};
        ARRAY_PUSH(graph->nodes, node);
    }
    ARRAY_PUSH(graph->nodes, (struct graph_node){0});
}

// A line of sight between two corners is taken from the end where it has such a heading.
static bool is_forward(struct point2 heading)
{
    return heading.x > 0 || (heading.x == 0 && heading.z > 0);
}

// Says whether a cone from a corner may hold a heading that is both forward and tangent.
static bool may_hold_sight(const void *context, const struct cone *cone)
{
    const struct corner *corner = context;
    return (cone->right.x >= 0 || cone->left.x >= 0) &&
           (corner_side(corner, cone->right) != SIDE_NONE ||
            corner_side(corner, cone->left) != SIDE_NONE);
}

static void look_around(struct graph_builder *builder, size_t worker, uint32_t node)
{
    const struct graph *graph = builder->graph;
    struct place place = graph_place(graph, node);
    if (place.cell == NO_CELL || builder->edge_count > GRAPH_EDGE_LIMIT) {
        return;
    }
    // The sweep is copied, so that threads do not write to one cache line.
    struct sweep sweep = builder->sweeps[worker];
    bool is_entrance = node >= graph->corner_count;
    struct sweep_request request = {place, NO_CELL, .keep_cones = is_entrance,
                                    .wants = is_entrance ? NULL : may_hold_sight,
                                    .context = &graph->nodes.items[node].corner};
    sweep_run(&sweep, builder->source->navmesh, builder->source->portals, request);
    if (is_entrance) {
        sweep_add_cell_points(&sweep, builder->source->entrances, xz_of(place.at));
    }
    for (size_t i = 0; i < sweep.nodes.count; i++) {
        uint32_t other = sweep.nodes.items[i];
        struct point2 heading = point2_sub(graph->nodes.items[other].corner.at, xz_of(place.at));
        if ((is_entrance ? other < node : is_forward(heading)) &&
            builder->seen_by[worker][other] != node + 1 && graph_is_tangent(graph, node, heading) &&
            graph_is_tangent(graph, other, heading)) {
            builder->seen_by[worker][other] = node + 1;
            ARRAY_PUSH(builder->sights[node], other);
        }
    }
    builder->edge_count += 2 * builder->sights[node].count;
    builder->sweeps[worker] = sweep;
}

static void look_from_sample(void *context, size_t worker, size_t index)
{
    struct graph_builder *builder = context;
    look_around(builder, worker, (uint32_t)(index * builder->stride));
}

static void look_from_rest(void *context, size_t worker, size_t index)
{
    struct graph_builder *builder = context;
    size_t node = builder->round_start + index;
    if (node % builder->stride != 0) {
        look_around(builder, worker, (uint32_t)node);
    }
}

// Returns false if there are too many. A sample tells that early, unless they are near the limit.
static bool find_sights(struct graph_builder *builder, const struct workers *workers)
{
    size_t count = builder->graph->node_count;
    for (size_t i = 0; i < workers->count; i++) {
        builder->seen_by[i] = memory_alloc(count, sizeof *builder->seen_by[i]);
    }
    // An even stride could keep meeting the same corner of each of many boxes.
    builder->stride = count / FORECAST_SAMPLES | 1;
    workers_report(workers, "joining corners", 0, 1);
    workers_run(workers, (count + builder->stride - 1) / builder->stride, look_from_sample,
                builder);
    bool may_fit = builder->edge_count * builder->stride <= GRAPH_EDGE_LIMIT + GRAPH_EDGE_LIMIT / 4;
    for (size_t start = 0; may_fit && start < count; start += NODES_PER_ROUND) {
        workers_report(workers, "joining corners", start, count);
        builder->round_start = start;
        size_t size = count - start < NODES_PER_ROUND ? count - start : NODES_PER_ROUND;
        workers_run(workers, size, look_from_rest, builder);
    }
    for (size_t i = 0; i < workers->count; i++) {
        free(builder->seen_by[i]);
        sweep_finish(&builder->sweeps[i]);
    }
    return may_fit && builder->edge_count <= GRAPH_EDGE_LIMIT;
}

static void store_edge(struct graph *graph, uint32_t from, struct graph_edge edge)
{
    uint32_t index = --graph->nodes.items[from].first;
    graph->edges.items[index] = edge.to;
    graph->costs.items[index] = (uint32_t)edge.cost;
    if (edge.link != NAV_NO_LINK || edge.cost > UINT32_MAX) {
        graph->edges.items[index] = GRAPH_FULL_EDGE + (uint32_t)graph->full_edges.count;
        ARRAY_PUSH(graph->full_edges, edge);
    }
}

// The first pass counts the edge at both its ends. The second stores it, filling each node's range
// from the back.
void graph_join(struct graph *graph, uint32_t from, struct graph_edge edge)
{
    struct graph_node *nodes = graph->nodes.items;
    if (!graph->edges.items) {
        nodes[from].first++;
        nodes[edge.to].first++;
        return;
    }
    // No edge is free, and the ground wins a tie with a link.
    edge.cost = max_i64(1, edge.cost) + (edge.link != NAV_NO_LINK);
    store_edge(graph, from, edge);
    store_edge(graph, edge.to, (struct graph_edge){from, edge.link, edge.cost});
}

static void join(struct graph *graph, uint32_t a, uint32_t b, uint32_t link)
{
    const struct graph_node *nodes = graph->nodes.items;
    int64_t cost = graph->edges.items ? cost_between(nodes[a].corner.at, nodes[b].corner.at) : 0;
    graph_join(graph, a, (struct graph_edge){b, link, cost});
}

static void join_sights(void *context)
{
    const struct graph_builder *builder = context;
    struct graph *graph = builder->graph;
    const struct links *links = builder->source->links;
    uint32_t base = (uint32_t)graph->corner_count;
    for (uint32_t i = 0; i < links->items.count; i++) {
        join(graph, base + links->items.items[i].from, base + links->items.items[i].to, i);
    }
    for (uint32_t node = 0; node < graph->node_count && !graph->lacks_sights; node++) {
        for (size_t i = 0; i < builder->sights[node].count; i++) {
            join(graph, node, builder->sights[node].items[i], NAV_NO_LINK);
        }
    }
}

static int compare_edges(const void *left, const void *right)
{
    const struct ranked_edge *a = left;
    const struct ranked_edge *b = right;
    if (a->solid != b->solid) {
        return a->solid - b->solid;
    }
    int order = a->solid * sign_of(cross(a->heading, b->heading));
    return order != 0 ? order : sign_of((int64_t)a->to - b->to);
}

static void sort_edges(void *context, size_t worker, size_t index)
{
    (void)worker;
    struct graph *graph = context;
    struct graph_node *node = &graph->nodes.items[index];
    uint32_t *edges = graph->edges.items + node->first;
    uint32_t *costs = graph->costs.items + node->first;
    size_t count = node[1].first - node->first;
    node->split = node[1].first;
    if (index >= graph->corner_count || count == 0) {
        return;
    }
    struct ranked_edge *ranked = memory_alloc(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        uint32_t to = graph_edge_end(graph, node->first + (uint32_t)i);
        struct point2 heading = point2_sub(graph->nodes.items[to].corner.at, node->corner.at);
        ranked[i] = (struct ranked_edge){to, edges[i], costs[i],
                                         corner_side(&node->corner, heading), heading};
    }
    qsort(ranked, count, sizeof *ranked, compare_edges);
    for (size_t i = 0; i < count; i++) {
        edges[i] = ranked[i].entry;
        costs[i] = ranked[i].cost;
        node->split -= ranked[i].solid == SIDE_LEFT;
    }
    free(ranked);
}

void graph_add_edges(struct graph *graph, void (*join_all)(void *context), void *context,
                     const struct workers *workers)
{
    join_all(context);
    for (size_t node = 1; node <= graph->node_count; node++) {
        graph->nodes.items[node].first += graph->nodes.items[node - 1].first;
    }
    graph->edges.count = ARRAY_LAST(graph->nodes).first;
    graph->edges.items = large_array_alloc(graph->edges.count + 1, sizeof *graph->edges.items);
    graph->costs.count = graph->edges.count;
    graph->costs.items = large_array_alloc(graph->costs.count + 1, sizeof *graph->costs.items);
    join_all(context);
    workers_run(workers, graph->node_count, sort_edges, graph);
}

static size_t sample_views(const struct graph *graph, const struct graph_source *source)
{
    size_t samples = (size_t)min_i64(VIEW_SAMPLES, (int64_t)graph->corner_count);
    size_t seen = 0;
    struct sweep sweep = {0};
    for (size_t i = 0; i < samples; i++) {
        struct place place = graph_place(graph, (uint32_t)(i * graph->corner_count / samples));
        sweep_run(&sweep, source->navmesh, source->portals,
                  (struct sweep_request){place, .towards_cell = NO_CELL});
        seen += sweep.nodes.count;
    }
    sweep_finish(&sweep);
    return samples > 0 ? seen / samples : 0;
}

void graph_build(struct graph *graph, const struct graph_source *source,
                 const struct workers *workers)
{
    graph_add_nodes(graph, source->navmesh, source->links, &(index_array){0});
    graph->mean_view = sample_views(graph, source);
    struct graph_builder builder = {.graph = graph, .source = source};
    builder.sights = memory_alloc(graph->node_count, sizeof *builder.sights);
    graph->lacks_sights = !find_sights(&builder, workers);
    graph_add_edges(graph, join_sights, &builder, workers);
    for (size_t i = 0; i < graph->node_count; i++) {
        ARRAY_FREE(builder.sights[i]);
    }
    free(builder.sights);
}

void graph_finish(struct graph *graph)
{
    ARRAY_FREE(graph->nodes);
    ARRAY_FREE(graph->edges);
    ARRAY_FREE(graph->costs);
    ARRAY_FREE(graph->full_edges);
}

void graph_drop_costs(struct graph *graph)
{
    ARRAY_FREE(graph->costs);
}

// Puts an item in the heap's `hole`, or as far above that as it belongs.
static void raise_item(struct graph_tree *tree, size_t hole, struct heap_item item)
{
    struct heap_item *items = tree->heap.items;
    for (; hole > 0 && item.key < items[(hole - 1) / 2].key; hole = (hole - 1) / 2) {
        items[hole] = items[(hole - 1) / 2];
        tree->positions[items[hole].id] = (uint32_t)hole;
    }
    items[hole] = item;
    tree->positions[item.id] = (uint32_t)hole;
}

static struct heap_item take_nearest(struct graph_tree *tree)
{
    struct heap_item *items = tree->heap.items;
    struct heap_item top = items[0];
    size_t count = --tree->heap.count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += (child + 1 < count) & (items[child + 1].key < items[child].key);
        items[hole] = items[child];
        tree->positions[items[hole].id] = (uint32_t)hole;
        hole = child;
    }
    raise_item(tree, hole, items[count]);
    return top;
}

static void reach(struct graph_tree *tree, const struct graph *graph, uint32_t parent,
                  struct heap_item item)
{
    size_t hole = tree->positions[item.id];
    if (tree->costs[item.id] == COST_INFINITE) {
        hole = tree->heap.count;
        ARRAY_PUSH(tree->heap, item);
        __builtin_prefetch(&graph->nodes.items[item.id].first);
    }
    tree->costs[item.id] = item.key;
    tree->parents[item.id] = parent;
    raise_item(tree, hole, item);
}

static void prefetch_edges(const struct graph *graph, uint32_t node)
{
    struct edge_run run = graph_side_edges(graph, node, SIDE_NONE);
    size_t bytes = (run.end - run.first) * sizeof(uint32_t);
    large_array_prefetch(graph->edges.items + run.first, bytes);
    if (graph->costs.count > 0) {
        large_array_prefetch(graph->costs.items + run.first, bytes);
    }
}

// Among many lines of sight, a node's cost falls many times before it is final. So the heap holds
// each node once, and moves it.
void graph_tree_grow(struct graph_tree *tree, const struct graph *graph, uint32_t root)
{
    if (!tree->costs) {
        tree->costs = large_array_alloc(graph->node_count, sizeof *tree->costs);
        tree->parents = memory_alloc(graph->node_count, sizeof *tree->parents);
        tree->positions = memory_alloc(graph->node_count, sizeof *tree->positions);
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        tree->costs[i] = COST_INFINITE;
    }
    tree->order.count = 0;
    reach(tree, graph, NO_NODE, (struct heap_item){0, root, 0});
    while (tree->heap.count > 0) {
        struct heap_item item = take_nearest(tree);
        prefetch_edges(graph, tree->heap.items[0].id);
        ARRAY_PUSH(tree->order, item.id);
        struct edge_run run = graph_side_edges(graph, item.id, SIDE_NONE);
        for (uint32_t i = run.first; i < run.end; i++) {
            struct graph_edge edge = graph_edge_at(graph, item.id, i);
            if (item.key + edge.cost < tree->costs[edge.to]) {
                reach(tree, graph, item.id, (struct heap_item){item.key + edge.cost, edge.to, 0});
            }
        }
    }
}

void graph_tree_finish(struct graph_tree *tree)
{
    free(tree->costs);
    free(tree->parents);
    free(tree->positions);
    ARRAY_FREE(tree->order);
    ARRAY_FREE(tree->heap);
}
