#include "nav/corners/corner_bake.h"

#include "nav/corners/cache.h"
#include "nav/navmesh/prices.h"
#include "world/disjoint_sets.h"

enum {
    BAKE_BYTE_BUDGET = 31 * 1000 * 1000,
    LEAST_WEDGE_SHARE = 16,
    // The labels of a graph with more edges than this are far over their limit, so none are tried.
    LABELLED_EDGE_LIMIT = 2 * 1000 * 1000,
};

// Numbers the sets in the order of their roots.
static uint32_t *number_sets(const uint32_t *parents, size_t count, size_t *set_count)
{
    uint32_t *numbers = memory_alloc(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = parents[i] == i ? (uint32_t)(*set_count)++ : numbers[parents[i]];
    }
    return numbers;
}

static bool is_one_way_drop(const struct baked_link *link)
{
    return link->one_way && link->kind == LEG_DROP;
}

static void find_islands(struct corner_bake *bake)
{
    const struct links *links = &bake->links;
    uint32_t base = (uint32_t)bake->navmesh.part_count;
    size_t count = base + links->nodes.count;
    uint32_t *parents = sets_create(count);
    for (uint32_t i = 0; i < links->nodes.count; i++) {
        uint32_t cell = links->nodes.items[i].place.cell;
        if (cell != NO_CELL) {
            sets_unite(parents, base + i, bake->navmesh.parts[cell]);
        }
    }
    for (size_t i = 0; i < links->items.count; i++) {
        const struct baked_link *link = &links->items.items[i];
        if (!is_one_way_drop(link)) {
            sets_unite(parents, base + link->from, base + link->to);
        }
    }
    // A set has ground if its root is a part. A node in mid-air is no island of its own.
    for (size_t i = 0; i < links->items.count; i++) {
        uint32_t from = sets_find(parents, base + links->items.items[i].from);
        uint32_t to = sets_find(parents, base + links->items.items[i].to);
        if (from >= base || to >= base) {
            sets_unite(parents, from, to);
        }
    }
    bake->reported_islands = number_sets(parents, count, &bake->reported_island_count);
    for (size_t i = 0; i < links->items.count; i++) {
        sets_unite(parents, base + links->items.items[i].from, base + links->items.items[i].to);
    }
    bake->islands = number_sets(parents, count, &bake->island_count);
    free(parents);
}

// Finds the parts that are not cached.
static void add_links(struct corner_bake *bake)
{
    struct navmesh_terrain terrain = navmesh_terrain_of(&bake->navmesh);
    links_init(&bake->links, bake->world, bake->radius_mm, &terrain.terrain);
    navmesh_terrain_finish(&terrain);
    find_islands(bake);
    for (size_t i = 0; i < bake->links.nodes.count; i++) {
        struct place place = bake->links.nodes.items[i].place;
        if (place.cell != NO_CELL) {
            uint32_t node = (uint32_t)(bake->navmesh.corners.count + i);
            cell_points_add(&bake->entrances, &bake->navmesh, place, node);
        }
    }
}

static void add_portals(struct corner_bake *bake)
{
    index_array cells = {0};
    for (size_t i = 0; i < bake->links.nodes.count; i++) {
        if (bake->links.nodes.items[i].place.cell != NO_CELL) {
            ARRAY_PUSH(cells, bake->links.nodes.items[i].place.cell);
        }
    }
    portals_init(&bake->portals, &bake->navmesh, &cells);
    ARRAY_FREE(cells);
}

// Costs that touch no walkable ground and no link leave the navmesh without prices.
static void set_prices(struct corner_bake *bake)
{
    bool has_costs = false;
    for (size_t i = 0; i < bake->links.items.count; i++) {
        const struct baked_link *link = &bake->links.items.items[i];
        has_costs = has_costs || (link->number != NAV_NO_LINK && link->price != COST_PLAIN);
    }
    if (!has_costs && !cost_field_is_needed(bake->world)) {
        return;
    }
    struct cost_field field;
    cost_field_init(&field, bake->world);
    bake->spacing_mm = field.spacing_mm;
    if (!navmesh_set_prices(&bake->navmesh, &field) && !has_costs) {
        free(bake->navmesh.prices);
        bake->navmesh.prices = NULL;
    }
    cost_field_finish(&field);
}

// A bake that is too large already still gets wedges for its most open ground.
static size_t room_for_wedges(struct corner_bake *bake)
{
    int64_t used = (int64_t)corner_bake_memory_bytes(bake);
    return (size_t)max_i64(BAKE_BYTE_BUDGET - used, used / LEAST_WEDGE_SHARE);
}

static void build_graph(struct corner_bake *bake, const struct workers *workers)
{
    struct graph_source source = {&bake->navmesh, &bake->portals, &bake->links, &bake->entrances};
    graph_build(&bake->graph, &source, workers);
    if (bake->graph.lacks_sights) {
        return;
    }
    struct bounds bounds = bake->navmesh.bounds;
    for (size_t i = 0; i < bake->links.nodes.count; i++) {
        bounds = bounds_include(bounds, xz_of(bake->links.nodes.items[i].at));
    }
    if (bake->graph.edges.count <= LABELLED_EDGE_LIMIT) {
        labels_build(&bake->labels, &bake->graph, bounds, workers);
    }
    if (!corner_bake_is_labelled(bake)) {
        landmarks_build(&bake->landmarks, &bake->graph, workers);
    }
    graph_drop_costs(&bake->graph);
    if (corner_bake_is_labelled(bake) && !bake->navmesh.prices) {
        wedges_build(&bake->wedges, &source, &bake->graph, &bake->labels, room_for_wedges(bake),
                     workers);
    }
}

static bool build(struct corner_bake *bake, const struct nav_options *options, struct error *error)
{
    struct workers workers = workers_for(&options->baking);
    workers_report(&workers, "triangulating", 0, 1);
    struct floor_triangles triangles;
    if (!floors_triangulate(bake->world, bake->radius_mm, &workers, &triangles, error)) {
        return false;
    }
    navmesh_init(&bake->navmesh, &triangles, bake->world);
    floor_triangles_finish(&triangles);
    add_links(bake);
    set_prices(bake);
    add_portals(bake);
    build_graph(bake, &workers);
    return true;
}

struct corner_bake *corner_bake_create(const struct world *world, int32_t radius_mm,
                                       const struct nav_options *options, struct error *error)
{
    const char *directory = options->baking.cache_directory;
    struct cache_key key = corner_cache_key(world, radius_mm, "corners");
    const struct corner_bake empty = {world, radius_mm, .navmesh.ground = world->mesh_ground};
    struct corner_bake *bake = memory_copy(&empty, 1, sizeof empty);
    if (cache_map(directory, key, corner_cache_code, bake, &bake->mapping)) {
        bake->from_cache = true;
        add_links(bake);
        return bake;
    }
    *bake = empty;
    if (!build(bake, options, error)) {
        corner_bake_destroy(bake);
        return NULL;
    }
    cache_share(directory, key, corner_cache_code, bake, &bake->mapping);
    return bake;
}

void corner_bake_destroy(struct corner_bake *bake)
{
    if (!bake) {
        return;
    }
    if (bake->mapping.bytes) {
        file_mapping_finish(&bake->mapping);
    } else {
        navmesh_finish(&bake->navmesh);
        portals_finish(&bake->portals);
        graph_finish(&bake->graph);
        labels_finish(&bake->labels);
        landmarks_finish(&bake->landmarks);
        wedges_finish(&bake->wedges);
    }
    links_finish(&bake->links);
    cell_points_finish(&bake->entrances);
    free(bake->islands);
    free(bake->reported_islands);
    free(bake);
}

size_t corner_bake_memory_bytes(struct corner_bake *bake)
{
    size_t query_bytes =
        bake->navmesh.cell_count * sizeof(uint32_t) + bake->graph.node_count * sizeof(uint64_t);
    return cache_measure(corner_cache_code, bake) + BYTES_OF(bake->links.nodes) +
           BYTES_OF(bake->links.items) + query_bytes;
}
