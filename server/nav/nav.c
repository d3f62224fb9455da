#include "nav/nav.h"

#include "nav/query/probes.h"

#include <assert.h>

// The world for characters of one radius.
struct size {
    struct atlas *atlas;
    struct object_hash objects;
    struct object_hash statics;
    struct query query;
};

struct nav {
    const struct world *world;
    struct nav_options options;
    ARRAY(struct size *) sizes;
    // By id, for the radii that are baked later. An unused id has no shape.
    ARRAY(struct obstacle) obstacles;
    // For each of the world's objects and one more, the number of its first link.
    index_array first_links;
    ARRAY(bool) passable;
    struct nav_path spare_path;
};

struct nav_job {
    struct size *size;
    uint64_t version;
    bool *passable;
    uint32_t *closed_links;
    struct query query;
};

struct nav *nav_create(const struct world *world, const struct nav_options *options)
{
    struct nav *nav = memory_alloc(1, sizeof *nav);
    nav->world = world;
    nav->options = options ? *options : nav->options;
    ARRAY_PUSH(nav->first_links, 0);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_model *model = &world->models.items[world->objects.items[i].model];
        for (size_t j = 0; j < model->edges.count; j++) {
            ARRAY_PUSH(nav->passable, model->edges.items[j].passable);
        }
        ARRAY_PUSH(nav->first_links, (uint32_t)nav->passable.count);
    }
    return nav;
}

void nav_destroy(struct nav *nav)
{
    if (!nav) {
        return;
    }
    for (size_t i = 0; i < nav->sizes.count; i++) {
        struct size *size = nav->sizes.items[i];
        query_finish(&size->query);
        object_hash_finish(&size->objects);
        object_hash_finish(&size->statics);
        atlas_destroy(size->atlas);
        free(size);
    }
    for (size_t i = 0; i < nav->obstacles.count; i++) {
        shape_release(nav->obstacles.items[i].shape);
    }
    ARRAY_FREE(nav->sizes);
    ARRAY_FREE(nav->obstacles);
    ARRAY_FREE(nav->first_links);
    ARRAY_FREE(nav->passable);
    nav_path_finish(&nav->spare_path);
    free(nav);
}

static struct size *find_size(const struct nav *nav, int32_t radius_mm)
{
    for (size_t i = 0; i < nav->sizes.count; i++) {
        if (nav->sizes.items[i]->atlas->radius_mm == radius_mm) {
            return nav->sizes.items[i];
        }
    }
    return NULL;
}

static struct size *prepared_size(const struct nav *nav, int32_t radius_mm)
{
    struct size *size = find_size(nav, radius_mm);
    assert(size);
    return size;
}

bool nav_prepare(struct nav *nav, int32_t radius_mm, struct error *error)
{
    if (find_size(nav, radius_mm)) {
        return true;
    }
    struct atlas *atlas = atlas_create(nav->world, radius_mm, &nav->options, error);
    if (!atlas) {
        return false;
    }
    struct size *size = memory_alloc(1, sizeof *size);
    size->atlas = atlas;
    size->objects.radius_mm = radius_mm;
    size->statics.radius_mm = radius_mm;
    for (uint32_t i = 0; i < nav->world->objects.count; i++) {
        const struct world_object *object = &nav->world->objects.items[i];
        struct obstacle obstacle = world_obstacle(nav->world, object);
        if (obstacle.shape && !object->dynamic) {
            object_hash_put(&size->statics, i, &obstacle);
        }
    }
    for (uint32_t id = 0; id < nav->obstacles.count; id++) {
        if (nav->obstacles.items[id].shape) {
            object_hash_put(&size->objects, id, &nav->obstacles.items[id]);
        }
    }
    query_init(&size->query, atlas, &size->objects, &size->statics);
    ARRAY_PUSH(nav->sizes, size);
    return true;
}

void nav_put(struct nav *nav, uint32_t id, const struct obstacle *obstacle)
{
    assert(id < NAV_OBJECT_ID_LIMIT);
    while (nav->obstacles.count <= id) {
        ARRAY_PUSH(nav->obstacles, (struct obstacle){0});
    }
    shape_retain(obstacle->shape);
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id] = *obstacle;
    for (size_t i = 0; i < nav->sizes.count; i++) {
        object_hash_put(&nav->sizes.items[i]->objects, id, obstacle);
    }
}

void nav_remove(struct nav *nav, uint32_t id)
{
    if (id >= nav->obstacles.count) {
        return;
    }
    shape_release(nav->obstacles.items[id].shape);
    nav->obstacles.items[id].shape = NULL;
    for (size_t i = 0; i < nav->sizes.count; i++) {
        object_hash_remove(&nav->sizes.items[i]->objects, id);
    }
}

uint32_t nav_link(const struct nav *nav, size_t object, size_t edge)
{
    const uint32_t *firsts = nav->first_links.items;
    bool exists = object < nav->world->objects.count && edge < firsts[object + 1] - firsts[object];
    return exists ? firsts[object] + (uint32_t)edge : NAV_NO_LINK;
}

void nav_set_passable(struct nav *nav, uint32_t link, bool passable)
{
    assert(link < nav->passable.count);
    nav->passable.items[link] = passable;
}

bool nav_plan(struct nav *nav, const struct nav_request *request, int64_t budget_steps,
              struct nav_path *path)
{
    struct query *query = &prepared_size(nav, request->walker.radius_mm)->query;
    query_begin(query, request, nav->passable.items);
    return query_run(query, budget_steps, path);
}

struct nav_job *nav_job_create(struct nav *nav, const struct nav_request *request)
{
    struct size *size = prepared_size(nav, request->walker.radius_mm);
    struct nav_job *job = memory_alloc(1, sizeof *job);
    job->size = size;
    job->version = object_hash_hold(&size->objects);
    job->passable = memory_copy(nav->passable.items, nav->passable.count, sizeof *job->passable);
    job->closed_links = memory_copy(request->walker.closed_links, request->walker.closed_link_count,
                                    sizeof *job->closed_links);
    struct nav_request copy = *request;
    copy.walker.closed_links = job->closed_links;
    query_init(&job->query, size->atlas, &size->objects, &size->statics);
    query_begin(&job->query, &copy, job->passable);
    return job;
}

bool nav_job_step(struct nav_job *job, int64_t budget_steps, struct nav_path *path)
{
    return query_run(&job->query, budget_steps, path);
}

void nav_job_destroy(struct nav_job *job)
{
    if (!job) {
        return;
    }
    query_finish(&job->query);
    object_hash_release(&job->size->objects, job->version);
    free(job->passable);
    free(job->closed_links);
    free(job);
}

static struct setting *open_setting(struct nav *nav, const struct nav_walker *walker)
{
    struct setting *setting = &prepared_size(nav, walker->radius_mm)->query.setting;
    setting_open(setting, walker, nav->passable.items);
    return setting;
}

bool nav_nearest(struct nav *nav, const struct nav_walker *walker, struct point3 point,
                 int32_t range_mm, struct point3 *nearest)
{
    return probe_nearest(open_setting(nav, walker), point, range_mm, nearest);
}

struct nav_hit nav_cast(struct nav *nav, const struct nav_walker *walker, struct point3 from,
                        struct point2 to)
{
    return probe_cast(open_setting(nav, walker), from, to);
}

bool nav_random(struct nav *nav, const struct nav_walker *walker, struct point3 from,
                int32_t range_mm, uint64_t seed, struct point3 *point)
{
    struct random_request request = {walker, nav->passable.items, from, range_mm, seed};
    struct query *query = &prepared_size(nav, walker->radius_mm)->query;
    return probe_random(query, &request, &nav->spare_path, point);
}

struct nav_report nav_report(const struct nav *nav, int32_t radius_mm)
{
    const struct atlas *atlas = prepared_size(nav, radius_mm)->atlas;
    return (struct nav_report){
        .area_mm2 = ground_area_mm2(&atlas->ground),
        .islands = atlas->island_count,
        .corners = atlas->graph.corner_count,
        .cells = atlas->ground.cell_count,
        .memory_bytes = atlas_memory_bytes(atlas),
        .labelled = atlas_is_labelled(atlas),
        .from_cache = atlas->from_cache,
    };
}

struct nav_cell nav_cell(const struct nav *nav, int32_t radius_mm, size_t index)
{
    const struct atlas *atlas = prepared_size(nav, radius_mm)->atlas;
    const struct ground *ground = &atlas->ground;
    struct nav_cell cell = {.island = atlas->islands[ground->parts[index]]};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t edge = 3 * (uint32_t)index + i;
        cell.corners[i] = at_height(ground->edges[edge].from, ground_origin(ground, edge)->y);
        cell.is_wall[i] = ground->edges[edge].twin == NO_EDGE;
    }
    return cell;
}
