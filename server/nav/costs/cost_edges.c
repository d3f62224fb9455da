#include "nav/costs/cost_edges.h"

#include <stdatomic.h>

enum {
    // A full turn has four times this many sectors.
    SECTORS_PER_QUADRANT = 24,
    SECTOR_COUNT = 4 * SECTORS_PER_QUADRANT,
    // Progress is reported after this many nodes.
    NODES_PER_ROUND = 4096,
};

typedef ARRAY(struct graph_edge) edge_array;

struct edge_builder {
    struct cost_graph *costs;
    // For each node, the edges that it has chosen, in the order of their far ends.
    edge_array *chosen;
    atomic_size_t edge_count;
    size_t round_start;
    struct sweep sweeps[WORKER_LIMIT];
    index_array cells[WORKER_LIMIT];
};

// The sectors are equal parts of a diamond's outline, which needs no angles.
static size_t sector_of(struct point2 heading)
{
    int64_t size = llabs(heading.x) + llabs(heading.z);
    size_t quadrant = (size_t)(heading.x < 0) + 2 * (size_t)(heading.z < 0);
    return quadrant * SECTORS_PER_QUADRANT +
           (size_t)(llabs(heading.x) * SECTORS_PER_QUADRANT / (size + 1));
}

static void choose_edge(struct edge_builder *builder, uint32_t node, uint32_t other, int32_t price)
{
    const struct cost_graph *costs = builder->costs;
    const struct graph_node *nodes = costs->graph.nodes.items;
    int64_t cost = min_i64(cost_graph_sight_cost(costs, nodes[node].corner.at, other, price),
                           cost_graph_sight_cost(costs, nodes[other].corner.at, node, price));
    ARRAY_PUSH(builder->chosen[node], (struct graph_edge){other, NAV_NO_LINK, cost});
}

// In each sector, the nearest node on a boundary stands in for all that lies beyond it. Two nodes
// that are on no boundary are joined as in the corner graph.
static void choose_among(struct edge_builder *builder, uint32_t node, const index_array *seen,
                         int32_t price)
{
    const struct cost_graph *costs = builder->costs;
    const struct graph_node *nodes = costs->graph.nodes.items;
    int64_t nearest_squared[SECTOR_COUNT];
    for (size_t i = 0; i < SECTOR_COUNT; i++) {
        nearest_squared[i] = INT64_MAX;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < seen->count; i++) {
            uint32_t other = seen->items[i];
            struct point2 heading = point2_sub(nodes[other].corner.at, nodes[node].corner.at);
            if (other == node || !cost_graph_is_tangent(costs, node, heading) ||
                !cost_graph_is_tangent(costs, other, heading)) {
                continue;
            }
            int64_t *nearest = &nearest_squared[sector_of(heading)];
            bool is_plain = !cost_graph_vertex(costs, other);
            if (pass == 0 && !is_plain) {
                *nearest = min_i64(*nearest, dot(heading, heading));
            } else if (pass == 1 && (dot(heading, heading) <= *nearest ||
                                     (is_plain && !cost_graph_vertex(costs, node)))) {
                choose_edge(builder, node, other, price);
            }
        }
    }
}

static int compare_edges(const void *left, const void *right)
{
    const struct graph_edge *a = left;
    const struct graph_edge *b = right;
    return sign_of(a->to != b->to ? (int64_t)a->to - b->to : a->cost - b->cost);
}

// A node along a boundary is seen from both sides, and only the cheaper edge stays.
static void keep_cheapest(edge_array *edges)
{
    size_t kept = 0;
    if (edges->count > 0) {
        qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
    }
    for (size_t i = 0; i < edges->count; i++) {
        if (kept == 0 || edges->items[i].to != edges->items[kept - 1].to) {
            edges->items[kept++] = edges->items[i];
        }
    }
    edges->count = kept;
}

// A corner that is on a boundary has a second node, which takes its place.
static bool is_replaced(const struct cost_graph *costs, uint32_t node)
{
    const struct navmesh *navmesh = &costs->bake->navmesh;
    return node < costs->graph.corner_count &&
           boundary_first(navmesh, &navmesh->vertices.items[navmesh->corners.items[node]]) !=
               NO_EDGE;
}

static void look_around(void *context, size_t worker, size_t index)
{
    struct edge_builder *builder = context;
    const struct cost_graph *costs = builder->costs;
    const struct navmesh *navmesh = &costs->bake->navmesh;
    uint32_t node = (uint32_t)(builder->round_start + index);
    struct place place = graph_place(&costs->graph, node);
    if (place.cell == NO_CELL || is_replaced(costs, node) ||
        builder->edge_count > GRAPH_EDGE_LIMIT) {
        return;
    }
    // These are copied, so that threads do not write to one cache line.
    struct sweep sweep = builder->sweeps[worker];
    index_array cells = builder->cells[worker];
    navmesh_cells_at(navmesh, place, &cells);
    for (size_t i = 0; i < cells.count; i++) {
        place.cell = cells.items[i];
        cost_graph_sweep(costs, &sweep, place, NO_CELL, NULL);
        choose_among(builder, node, &sweep.nodes, navmesh->prices[place.cell]);
    }
    keep_cheapest(&builder->chosen[node]);
    builder->edge_count += builder->chosen[node].count;
    builder->sweeps[worker] = sweep;
    builder->cells[worker] = cells;
}

static const struct graph_edge *find_edge(const edge_array *edges, uint32_t to)
{
    size_t index = 0;
    ARRAY_BISECT(*edges, index, edges->items[index].to < to);
    return index < edges->count && edges->items[index].to == to ? &edges->items[index] : NULL;
}

// Two nodes are joined once if either has chosen the other.
static void join_all(void *context)
{
    const struct edge_builder *builder = context;
    struct graph *graph = &builder->costs->graph;
    const struct corner_bake *bake = builder->costs->bake;
    uint32_t base = (uint32_t)graph->corner_count;
    for (uint32_t i = 0; i < bake->links.items.count; i++) {
        const struct baked_link *link = &bake->links.items.items[i];
        struct leg leg = link_leg(&bake->links, link);
        int32_t price = measure_link_price(&bake->navmesh, &bake->links, i);
        graph_join(
            graph, base + link->from,
            (struct graph_edge){base + link->to, i, measure_on_link(leg.from, leg.to, price)});
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        for (size_t i = 0; i < builder->chosen[node].count; i++) {
            struct graph_edge edge = builder->chosen[node].items[i];
            const struct graph_edge *back = find_edge(&builder->chosen[edge.to], node);
            if (!back || edge.to < node) {
                edge.cost = back ? min_i64(edge.cost, back->cost) : edge.cost;
                graph_join(graph, node, edge);
            }
        }
    }
}

bool cost_edges_build(struct cost_graph *costs, const struct workers *workers, struct error *error)
{
    size_t count = costs->graph.node_count;
    struct edge_builder builder = {costs,
                                   .chosen = memory_alloc(count + 1, sizeof *builder.chosen)};
    for (; builder.round_start < count; builder.round_start += NODES_PER_ROUND) {
        size_t left = count - builder.round_start;
        workers_report(workers, "joining costs", builder.round_start, count);
        workers_run(workers, left < NODES_PER_ROUND ? left : NODES_PER_ROUND, look_around,
                    &builder);
    }
    bool fits = builder.edge_count <= GRAPH_EDGE_LIMIT;
    if (fits) {
        graph_add_edges(&costs->graph, join_all, &builder, workers);
    }
    for (size_t i = 0; i < count; i++) {
        ARRAY_FREE(builder.chosen[i]);
    }
    for (size_t i = 0; i < workers->count; i++) {
        sweep_finish(&builder.sweeps[i]);
        ARRAY_FREE(builder.cells[i]);
    }
    free(builder.chosen);
    return fits || error_set(error,
                             "the level's %zu corners and points between costs have more than %d "
                             "lines of sight between them; use fewer or simpler areas",
                             count, GRAPH_EDGE_LIMIT / 2);
}
