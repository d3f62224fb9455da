#include "nav/costs/cost_graph.h"

#include "nav/corners/cache.h"
#include "nav/costs/cost_edges.h"

enum {
    // Labelling a graph with more edges than this would take over a few seconds.
    LABELLED_EDGE_LIMIT = 500 * 1000
};

// Gives each vertex on a boundary a node.
static void number_vertices(struct cost_graph *costs)
{
    const struct navmesh *navmesh = &costs->bake->navmesh;
    for (uint32_t i = 0; i < navmesh->vertices.count; i++) {
        if (boundary_first(navmesh, &navmesh->vertices.items[i]) != NO_EDGE) {
            costs->portals.nodes.items[i] =
                (uint32_t)(costs->bake->graph.node_count + costs->vertices.count);
            ARRAY_PUSH(costs->vertices, i);
        }
    }
}

// A path may enter a dead end for its cheap ground, so no dead end holds a boundary.
static void build_portals(struct cost_graph *costs)
{
    const struct navmesh *navmesh = &costs->bake->navmesh;
    index_array through_cells = {0};
    for (size_t i = 0; i < costs->bake->entrances.entries.count; i++) {
        ARRAY_PUSH(through_cells, costs->bake->entrances.entries.items[i].cell);
    }
    for (uint32_t edge = 0; edge < 3 * navmesh->cell_count; edge++) {
        if (is_boundary(navmesh, edge)) {
            ARRAY_PUSH(through_cells, edge / 3);
        }
    }
    portals_init(&costs->portals, navmesh, &through_cells);
    costs->portals.merges_cones = false;
    for (uint32_t edge = 0; edge < 3 * navmesh->cell_count; edge++) {
        costs->portals.cells.items[edge / 3].closed |= is_boundary(navmesh, edge) << edge % 3;
    }
    ARRAY_FREE(through_cells);
    number_vertices(costs);
}

static void find_least_price(struct cost_graph *costs)
{
    const struct corner_bake *bake = costs->bake;
    int64_t least = COST_LIMIT;
    for (size_t cell = 0; cell < bake->navmesh.cell_count; cell++) {
        least = min_i64(least, bake->navmesh.prices[cell]);
    }
    for (uint32_t link = 0; link < bake->links.items.count; link++) {
        least = min_i64(least, measure_link_price(&bake->navmesh, &bake->links, link));
    }
    costs->least_price = (int32_t)least;
}

static bool build_graph(struct cost_graph *costs, const struct workers *workers,
                        struct error *error)
{
    const struct corner_bake *bake = costs->bake;
    graph_add_nodes(&costs->graph, &bake->navmesh, &bake->links, &costs->vertices);
    if (!cost_edges_build(costs, workers, error)) {
        return false;
    }
    if (costs->graph.edges.count <= LABELLED_EDGE_LIMIT) {
        labels_build(&costs->labels, &costs->graph, bake->navmesh.bounds, workers);
    }
    if (costs->labels.nodes.count == 0) {
        landmarks_build(&costs->landmarks, &costs->graph, workers);
    }
    return true;
}

static void code_graph(struct cache_stream *stream, void *subject)
{
    struct cost_graph *costs = subject;
    CACHE_VALUE(stream, costs->least_price);
    CACHE_ARRAY(stream, costs->vertices);
    corner_cache_code_routing(stream, &costs->portals, &costs->graph, &costs->labels,
                              &costs->landmarks);
}

struct cost_graph *cost_graph_create(const struct corner_bake *bake,
                                     const struct nav_options *options, struct error *error)
{
    const char *directory = options->baking.cache_directory;
    struct cache_key key = corner_cache_key(bake->world, bake->radius_mm, "costs 1");
    const struct cost_graph empty = {bake, .spacing_mm = bake->spacing_mm};
    struct cost_graph *costs = memory_copy(&empty, 1, sizeof empty);
    if (cache_map(directory, key, code_graph, costs, &costs->mapping)) {
        costs->from_cache = true;
        return costs;
    }
    *costs = empty;
    build_portals(costs);
    find_least_price(costs);
    struct workers workers = workers_for(&options->baking);
    if (!build_graph(costs, &workers, error)) {
        cost_graph_destroy(costs);
        return NULL;
    }
    cache_share(directory, key, code_graph, costs, &costs->mapping);
    return costs;
}

void cost_graph_destroy(struct cost_graph *costs)
{
    if (costs && costs->mapping.bytes) {
        file_mapping_finish(&costs->mapping);
    } else if (costs) {
        portals_finish(&costs->portals);
        graph_finish(&costs->graph);
        labels_finish(&costs->labels);
        landmarks_finish(&costs->landmarks);
        ARRAY_FREE(costs->vertices);
    }
    free(costs);
}

size_t cost_graph_memory_bytes(struct cost_graph *costs)
{
    return cache_measure(code_graph, costs);
}

void cost_graph_sweep(const struct cost_graph *costs, struct sweep *sweep, struct place place,
                      uint32_t towards_cell, const struct ellipse *ellipse)
{
    const struct corner_bake *bake = costs->bake;
    struct sweep_request request = {place,
                                    towards_cell,
                                    bake->entrances.entries.count > 0,
                                    .from_one_cell = true,
                                    .wants = ellipse ? ellipse_meets_cone : NULL,
                                    .context = ellipse};
    sweep_run(sweep, &bake->navmesh, &costs->portals, request);
    sweep_add_cell_points(sweep, &bake->entrances, xz_of(place.at));
}
