#include "nav/corners/cache.h"

#include "baking/cache.h"

static struct cache_key key_of(const struct corner_bake *bake)
{
    const struct navmesh *navmesh = &bake->navmesh;
    const struct links *links = &bake->links;
    struct cache_key key = cache_key_for("corner graph 8");
    cache_key_add(&key, navmesh->edges, 3 * navmesh->cell_count * sizeof *navmesh->edges);
    CACHE_KEY_ADD_ARRAY(&key, navmesh->vertices);
    CACHE_KEY_ADD_ARRAY(&key, links->nodes);
    for (size_t i = 0; i < links->items.count; i++) {
        uint32_t ends[2] = {links->items.items[i].from, links->items.items[i].to};
        cache_key_add(&key, ends, sizeof ends);
    }
    return key;
}

static void code_graph(struct cache_stream *stream, void *subject)
{
    struct corner_bake *bake = subject;
    CACHE_ARRAY(stream, bake->graph.nodes);
    CACHE_ARRAY(stream, bake->graph.edges);
    CACHE_ARRAY(stream, bake->labels.nodes);
    CACHE_ARRAY(stream, bake->labels.fans);
    CACHE_ARRAY(stream, bake->labels.entries);
    CACHE_ARRAY(stream, bake->labels.hub_path_starts);
    CACHE_ARRAY(stream, bake->labels.hub_paths);
    CACHE_ARRAY(stream, bake->landmarks);
    CACHE_ARRAY(stream, bake->wedges.first);
    CACHE_ARRAY(stream, bake->wedges.items);
    cache_bytes(stream, &bake->wedges.least_trip_mm, sizeof bake->wedges.least_trip_mm);
}

bool corner_cache_load(struct corner_bake *bake, const char *directory)
{
    if (!cache_load(directory, key_of(bake), code_graph, bake)) {
        graph_finish(&bake->graph);
        labels_finish(&bake->labels);
        ARRAY_FREE(bake->landmarks);
        wedges_finish(&bake->wedges);
        return false;
    }
    bake->graph.corner_count = bake->navmesh.corners.count;
    bake->graph.node_count = bake->graph.corner_count + bake->links.nodes.count;
    return true;
}

void corner_cache_save(struct corner_bake *bake, const char *directory)
{
    cache_save(directory, key_of(bake), code_graph, bake);
}
