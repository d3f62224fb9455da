#include "nav/corners/cache.h"

#include "baking/ground_key.h"
#include "nav/navmesh/runs.h"

// This must change with the layout of any part, or with how the floors or any part are computed.
static const char FORMAT[] = "corner bake 31";

static void add_model(struct cache_key *key, const struct world_model *model)
{
    const struct shape *shape = model->shape;
    if (shape) {
        const int32_t numbers[] = {(int32_t)shape->kind, shape->size_mm.x, shape->size_mm.y,
                                   shape->size_mm.z};
        cache_key_add(key, numbers, sizeof numbers);
        CACHE_KEY_ADD_ARRAY(key, shape->outline);
    }
    CACHE_KEY_ADD_ARRAY(key, model->nodes);
    for (size_t i = 0; i < model->edges.count; i++) {
        const struct world_edge *edge = &model->edges.items[i];
        const int64_t numbers[] = {edge->from, edge->to,      edge->max_radius_mm,
                                   edge->kind, edge->one_way, edge->cost};
        cache_key_add(key, numbers, sizeof numbers);
    }
}

// A model counts once, and only if a static object has it.
static void add_static_objects(struct cache_key *key, const struct world *world)
{
    uint32_t *numbers = memory_alloc(world->models.count + 1, sizeof *numbers);
    uint32_t model_count = 0;
    ARRAY(int64_t) poses = {0};
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        if (object->dynamic) {
            continue;
        }
        if (numbers[object->model] == 0) {
            numbers[object->model] = ++model_count;
            add_model(key, &world->models.items[object->model]);
        }
        const int64_t pose[] = {numbers[object->model], object->at.x, object->at.y, object->at.z,
                                object->yaw_mdeg};
        ARRAY_APPEND(poses, pose, COUNT_OF(pose));
    }
    CACHE_KEY_ADD_ARRAY(key, poses);
    ARRAY_FREE(poses);
    free(numbers);
}

struct cache_key corner_cache_key(const struct world *world, int32_t radius_mm, const char *format)
{
    struct cache_key key = cache_key_for(FORMAT);
    cache_key_add(&key, format, strlen(format));
    const int64_t numbers[] = {radius_mm, world->height_mm, (int64_t)world->ground.count,
                               (int64_t)world->areas.count};
    cache_key_add(&key, numbers, sizeof numbers);
    if (world->mesh_ground) {
        cache_key_add(&key, world->mesh_ground->hash, sizeof world->mesh_ground->hash);
    }
    for (size_t i = 0; i < world->ground.count; i++) {
        if (!world->ground.items[i].is_joined) {
            cache_key_add_ground(&key, &world->ground.items[i]);
        }
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        const struct world_area *area = &world->areas.items[i];
        const int32_t settings[] = {area->low_y, area->high_y, area->cost};
        cache_key_add(&key, settings, sizeof settings);
        CACHE_KEY_ADD_ARRAY(&key, area->ring);
    }
    add_static_objects(&key, world);
    return key;
}

static void code_navmesh(struct cache_stream *stream, struct navmesh *navmesh)
{
    CACHE_VALUE(stream, navmesh->bounds);
    CACHE_VALUE(stream, navmesh->is_flat);
    CACHE_VALUE(stream, navmesh->single_floor);
    CACHE_VALUE(stream, navmesh->same_floor_mm);
    CACHE_VALUE(stream, navmesh->cell_count);
    CACHE_VALUE(stream, navmesh->part_count);
    CACHE_VALUE(stream, navmesh->grid);
    CACHE_ITEMS(stream, navmesh->edges, 3 * navmesh->cell_count);
    CACHE_ITEMS(stream, navmesh->parts, navmesh->cell_count);
    CACHE_ITEMS(stream, navmesh->is_planar, navmesh->part_count);
    CACHE_ITEMS(stream, navmesh->is_level, navmesh->part_count);
    CACHE_ARRAY(stream, navmesh->tiles.starts);
    CACHE_ARRAY(stream, navmesh->tiles.items);
    CACHE_ARRAY(stream, navmesh->vertices);
    CACHE_ARRAY(stream, navmesh->corners);
    CACHE_ARRAY(stream, navmesh->reliefs);
    CACHE_ARRAY(stream, navmesh->facets);
    size_t price_count = navmesh->prices ? navmesh->cell_count + 1 : 0;
    CACHE_VALUE(stream, price_count);
    CACHE_ITEMS(stream, navmesh->prices, price_count);
    CACHE_ITEMS(stream, navmesh->wall_numbers, navmesh->vertices.count);
    CACHE_ITEMS(stream, navmesh->walls, navmesh->vertices.count);
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        CACHE_ITEMS(stream, navmesh->runs[level], navmesh_run_count(navmesh, level));
    }
}

void corner_cache_code_routing(struct cache_stream *stream, struct portals *portals,
                               struct graph *graph, struct labels *labels,
                               struct landmarks *landmarks)
{
    CACHE_VALUE(stream, portals->merges_cones);
    CACHE_ARRAY(stream, portals->cells);
    CACHE_ARRAY(stream, portals->nodes);

    CACHE_VALUE(stream, graph->corner_count);
    CACHE_VALUE(stream, graph->node_count);
    CACHE_VALUE(stream, graph->mean_view);
    CACHE_VALUE(stream, graph->lacks_sights);
    CACHE_ARRAY(stream, graph->nodes);
    CACHE_ARRAY(stream, graph->edges);
    CACHE_ARRAY(stream, graph->costs);
    CACHE_ARRAY(stream, graph->full_edges);

    CACHE_VALUE(stream, labels->format);
    CACHE_ARRAY(stream, labels->nodes);
    CACHE_ARRAY(stream, labels->fans);
    CACHE_ARRAY(stream, labels->entries);
    CACHE_ARRAY(stream, labels->onward);
    CACHE_ARRAY(stream, labels->shortcuts);

    CACHE_VALUE(stream, landmarks->block_count);
    CACHE_VALUE(stream, landmarks->node_count);
    CACHE_VALUE(stream, landmarks->unit);
    CACHE_ARRAY(stream, landmarks->rows);
}

void corner_cache_code(struct cache_stream *stream, void *subject)
{
    struct corner_bake *bake = subject;
    CACHE_VALUE(stream, bake->spacing_mm);
    code_navmesh(stream, &bake->navmesh);
    corner_cache_code_routing(stream, &bake->portals, &bake->graph, &bake->labels,
                              &bake->landmarks);
    CACHE_ARRAY(stream, bake->wedges.first);
    CACHE_ARRAY(stream, bake->wedges.items);
    CACHE_ARRAY(stream, bake->wedges.districts);
    CACHE_ARRAY(stream, bake->wedges.horizons);
    CACHE_ARRAY(stream, bake->wedges.points);
}
