#include "nav/corners/atlas.h"

#include "nav/corners/cache.h"

static uint32_t find_root(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

// The lower root stays one, so a parent always comes before its child.
static void unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    uint32_t root_a = find_root(parents, a);
    uint32_t root_b = find_root(parents, b);
    parents[max_i64(root_a, root_b)] = (uint32_t)min_i64(root_a, root_b);
}

static void find_islands(struct atlas *atlas)
{
    const struct links *links = &atlas->links;
    uint32_t base = (uint32_t)atlas->ground.part_count;
    size_t count = base + links->nodes.count;
    uint32_t *parents = memory_alloc(count, sizeof *parents);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = i;
    }
    for (uint32_t i = 0; i < links->nodes.count; i++) {
        uint32_t cell = links->nodes.items[i].place.cell;
        if (cell != NO_CELL) {
            unite(parents, base + i, atlas->ground.parts[cell]);
        }
    }
    for (size_t i = 0; i < links->items.count; i++) {
        unite(parents, base + links->items.items[i].from, base + links->items.items[i].to);
    }
    atlas->islands = memory_alloc(count, sizeof *atlas->islands);
    for (uint32_t i = 0; i < count; i++) {
        bool is_root = parents[i] == i;
        atlas->islands[i] = is_root ? (uint32_t)atlas->island_count++ : atlas->islands[parents[i]];
    }
    free(parents);
}

static void open_entrances(struct atlas *atlas)
{
    index_array cells = {0};
    for (size_t i = 0; i < atlas->links.nodes.count; i++) {
        struct place place = atlas->links.nodes.items[i].place;
        if (place.cell != NO_CELL) {
            uint32_t node = (uint32_t)(atlas->ground.corners.count + i);
            landings_add(&atlas->entrances, &atlas->ground, place, node);
            ARRAY_PUSH(cells, place.cell);
        }
    }
    portals_init(&atlas->portals, &atlas->ground, &cells);
    ARRAY_FREE(cells);
}

static bool build_graph(struct atlas *atlas, const struct workers *workers, struct error *error)
{
    struct graph_source source = {&atlas->ground, &atlas->portals, &atlas->links,
                                  &atlas->entrances};
    if (!graph_build(&atlas->graph, &source, workers, error)) {
        return false;
    }
    struct bounds bounds = atlas->ground.terrain.bounds;
    for (size_t i = 0; i < atlas->links.nodes.count; i++) {
        bounds = bounds_include(bounds, plan_of(atlas->links.nodes.items[i].at));
    }
    labels_build(&atlas->labels, &atlas->graph, bounds, workers);
    if (atlas_is_labelled(atlas)) {
        wedges_build(&atlas->wedges, &source, &atlas->graph, &atlas->labels, WEDGE_LIMIT, workers);
    } else {
        landmarks_build(&atlas->landmarks, &atlas->graph, workers);
    }
    return true;
}

struct atlas *atlas_create(const struct world *world, int32_t radius_mm,
                           const struct nav_options *options, struct error *error)
{
    struct workers workers = workers_for(options);
    workers_report(&workers, "triangulating", 0, 1);
    struct floor_triangles triangles;
    if (!floors_triangulate(world, radius_mm, &triangles, error)) {
        return NULL;
    }
    struct atlas *atlas = memory_alloc(1, sizeof *atlas);
    atlas->world = world;
    atlas->radius_mm = radius_mm;
    ground_init(&atlas->ground, &triangles);
    floor_triangles_finish(&triangles);
    // A mesh's floors lie at least the headroom apart.
    atlas->ground.terrain.same_floor_mm = atlas->ground.terrain.level ? 0 : world->height_mm / 2;
    links_init(&atlas->links, world, radius_mm, &atlas->ground.terrain);
    find_islands(atlas);
    open_entrances(atlas);

    const char *directory = options->cache_directory;
    atlas->from_cache = directory && cache_load(atlas, directory);
    if (atlas->from_cache) {
        return atlas;
    }
    if (!build_graph(atlas, &workers, error)) {
        atlas_destroy(atlas);
        return NULL;
    }
    if (directory) {
        cache_save(atlas, directory);
    }
    return atlas;
}

void atlas_destroy(struct atlas *atlas)
{
    if (!atlas) {
        return;
    }
    ground_finish(&atlas->ground);
    portals_finish(&atlas->portals);
    links_finish(&atlas->links);
    landings_finish(&atlas->entrances);
    graph_finish(&atlas->graph);
    labels_finish(&atlas->labels);
    ARRAY_FREE(atlas->landmarks);
    wedges_finish(&atlas->wedges);
    free(atlas->islands);
    free(atlas);
}

#define BYTES_OF(array) ((array).count * sizeof *(array).items)

size_t atlas_memory_bytes(const struct atlas *atlas)
{
    const struct labels *labels = &atlas->labels;
    size_t cell_bytes = 3 * sizeof *atlas->portals.items + sizeof *atlas->portals.ranks;
    return ground_memory_bytes(&atlas->ground) + atlas->ground.cell_count * cell_bytes +
           BYTES_OF(atlas->links.nodes) + BYTES_OF(atlas->links.items) +
           BYTES_OF(atlas->graph.nodes) + BYTES_OF(atlas->graph.edges) + BYTES_OF(labels->nodes) +
           BYTES_OF(labels->fans) + BYTES_OF(labels->entries) + BYTES_OF(labels->trailheads) +
           BYTES_OF(labels->trails) + BYTES_OF(atlas->landmarks) + BYTES_OF(atlas->wedges.first) +
           BYTES_OF(atlas->wedges.items);
}
