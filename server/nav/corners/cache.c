#include "nav/corners/cache.h"

static const char FORMAT[] = "corner graph 21";

struct cache_key corner_cache_key(const struct corner_bake *bake, const char *format)
{
    const struct navmesh *navmesh = &bake->navmesh;
    const struct links *links = &bake->links;
    struct cache_key key = cache_key_for(format);
    cache_key_add(&key, navmesh->edges, 3 * navmesh->cell_count * sizeof *navmesh->edges);
    CACHE_KEY_ADD_ARRAY(&key, navmesh->vertices);
    CACHE_KEY_ADD_ARRAY(&key, links->nodes);
    for (size_t i = 0; i < links->items.count; i++) {
        uint32_t ends[2] = {links->items.items[i].from, links->items.items[i].to};
        cache_key_add(&key, ends, sizeof ends);
    }
    return key;
}

void corner_cache_code(struct cache_stream *stream, struct graph *graph, struct labels *labels,
                       struct landmarks *landmarks)
{
    CACHE_ARRAY(stream, graph->nodes);
    CACHE_ARRAY(stream, graph->edges);
    CACHE_ARRAY(stream, graph->costs);
    CACHE_ARRAY(stream, graph->full_edges);
    cache_bytes(stream, &graph->mean_view, sizeof graph->mean_view);
    CACHE_ARRAY(stream, labels->nodes);
    CACHE_ARRAY(stream, labels->fans);
    CACHE_ARRAY(stream, labels->entries);
    CACHE_ARRAY(stream, labels->onward);
    CACHE_ARRAY(stream, labels->shortcuts);
    cache_bytes(stream, &labels->format, sizeof labels->format);
    CACHE_ARRAY(stream, landmarks->rows);
    cache_bytes(stream, &landmarks->block_count, sizeof landmarks->block_count);
    cache_bytes(stream, &landmarks->node_count, sizeof landmarks->node_count);
    cache_bytes(stream, &landmarks->unit, sizeof landmarks->unit);
}

static void code_graph(struct cache_stream *stream, void *subject)
{
    struct corner_bake *bake = subject;
    corner_cache_code(stream, &bake->graph, &bake->labels, &bake->landmarks);
    CACHE_ARRAY(stream, bake->wedges.first);
    CACHE_ARRAY(stream, bake->wedges.items);
    CACHE_ARRAY(stream, bake->wedges.points);
}

bool corner_cache_load(struct corner_bake *bake, const char *directory)
{
    if (!cache_load(directory, corner_cache_key(bake, FORMAT), code_graph, bake)) {
        graph_finish(&bake->graph);
        labels_finish(&bake->labels);
        landmarks_finish(&bake->landmarks);
        wedges_finish(&bake->wedges);
        return false;
    }
    bake->graph.corner_count = bake->navmesh.corners.count;
    bake->graph.node_count = bake->graph.corner_count + bake->links.nodes.count;
    return true;
}

void corner_cache_save(struct corner_bake *bake, const char *directory)
{
    cache_save(directory, corner_cache_key(bake, FORMAT), code_graph, bake);
}
