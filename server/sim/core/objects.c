#include "sim/core/objects.h"

#include "sim/sim.h"

#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct object_name *)left)->name,
                  ((const struct object_name *)right)->name);
}

// Where the name stands in `by_name`, or would stand.
static size_t name_rank(const struct objects *objects, const char *name)
{
    size_t rank = 0;
    ARRAY_BISECT(objects->by_name, rank, strcmp(objects->by_name.items[rank].name, name) < 0);
    return rank;
}

static void add_from_world(struct objects *objects, const struct world *world,
                           const struct world_object *source)
{
    uint32_t id = (uint32_t)objects->by_id.count;
    struct object object = {.name = memory_copy_text(source->id), .dynamic = source->dynamic};
    const struct world_model *model = &world->models.items[source->model];
    for (size_t i = 0; i < model->edges.count; i++) {
        ARRAY_PUSH(object.edges, model->edges.items[i].passable);
    }
    object.obstacle = world_obstacle(world, source);
    shape_retain(object.obstacle.shape);
    ARRAY_PUSH(objects->by_id, object);
    ARRAY_PUSH(objects->by_name, (struct object_name){object.name, id});
    if (object.dynamic) {
        struct motion_plan patrol = {
            .speed_mm_s = source->patrol_speed_mm_s,
            .points = source->patrol.items,
            .count = source->patrol.count,
        };
        objects_pose(objects, id, object.obstacle, patrol);
    }
}

void objects_init(struct objects *objects, const struct world *world, struct nav *nav)
{
    objects->nav = nav;
    ARRAY_PUSH(objects->by_id, (struct object){0});
    for (size_t i = 0; i < world->objects.count; i++) {
        add_from_world(objects, world, &world->objects.items[i]);
    }
    objects->lowest_free = (uint32_t)objects->by_id.count;
    if (objects->by_name.count > 1) {
        qsort(objects->by_name.items, objects->by_name.count, sizeof *objects->by_name.items,
              compare_names);
    }
}

void object_finish(struct object *object)
{
    free(object->name);
    shape_release(object->obstacle.shape);
    motion_finish(&object->patrol);
    ARRAY_FREE(object->edges);
    ARRAY_FREE(object->data);
    *object = (struct object){0};
}

void objects_finish(struct objects *objects)
{
    for (size_t i = 0; i < objects->by_id.count; i++) {
        object_finish(&objects->by_id.items[i]);
    }
    ARRAY_FREE(objects->by_id);
    ARRAY_FREE(objects->by_name);
    ARRAY_FREE(objects->patrols);
    tile_index_finish(&objects->places);
    tile_set_finish(&objects->tiles);
}

struct object *objects_get(const struct objects *objects, uint32_t id)
{
    bool exists = id < objects->by_id.count && objects->by_id.items[id].name;
    return exists ? &objects->by_id.items[id] : NULL;
}

uint32_t objects_named(const struct objects *objects, const char *name)
{
    size_t rank = name_rank(objects, name);
    if (rank == objects->by_name.count || strcmp(objects->by_name.items[rank].name, name) != 0) {
        return 0;
    }
    return objects->by_name.items[rank].id;
}

struct object *objects_find(const struct objects *objects, const char *name)
{
    return objects_get(objects, objects_named(objects, name));
}

bool objects_add_as(struct objects *objects, const char *name, uint32_t id)
{
    if (id == 0 || id > objects->by_id.count + SIM_OBJECT_LIMIT || objects_get(objects, id)) {
        return false;
    }
    while (id >= objects->by_id.count) {
        ARRAY_PUSH(objects->by_id, (struct object){0});
    }
    objects->by_id.items[id] = (struct object){.name = memory_copy_text(name), .dynamic = true};

    size_t rank = name_rank(objects, name);
    ARRAY_INSERT(objects->by_name, rank, (struct object_name){objects->by_id.items[id].name, id});
    return true;
}

uint32_t objects_add(struct objects *objects, const char *name)
{
    while (objects_get(objects, objects->lowest_free)) {
        objects->lowest_free++;
    }
    objects_add_as(objects, name, objects->lowest_free);
    return objects->lowest_free;
}

static void tell_planner(struct objects *objects, uint32_t id, const struct obstacle *obstacle)
{
    if (objects->nav && obstacle) {
        nav_put(objects->nav, id, obstacle);
    } else if (objects->nav) {
        nav_remove(objects->nav, id);
    }
}

void objects_pose(struct objects *objects, uint32_t id, struct obstacle obstacle,
                  struct motion_plan patrol)
{
    struct object *object = &objects->by_id.items[id];
    bool patrolled = object_patrols(object);
    if (patrol.count == 0 || patrol.points != object->patrol.points.items) {
        motion_set_patrol(&object->patrol, patrol);
    }
    if (object->patrol.points.count == 1) {
        obstacle.at = motion_position(&object->patrol, 0);
    }
    shape_retain(obstacle.shape);
    shape_release(object->obstacle.shape);
    object->obstacle = obstacle;

    if (!object_patrols(object)) {
        tell_planner(objects, id, &object->obstacle);
        if (patrolled) {
            index_array_remove(&objects->patrols, id);
        }
    } else if (!patrolled) {
        tell_planner(objects, id, NULL);
        ARRAY_PUSH(objects->patrols, id);
    }
    tile_set_clear(&objects->tiles);
    tile_set_add_object(&objects->tiles, object);
    tile_index_put(&objects->places, id, &objects->tiles);
}

void objects_remove(struct objects *objects, uint32_t id)
{
    struct object *object = &objects->by_id.items[id];
    if (object_patrols(object)) {
        index_array_remove(&objects->patrols, id);
    } else {
        tell_planner(objects, id, NULL);
    }
    tile_index_remove(&objects->places, id);
    size_t rank = name_rank(objects, object->name);
    ARRAY_REMOVE(objects->by_name, rank);
    object_finish(object);
    objects->lowest_free = (uint32_t)min_i64(objects->lowest_free, id);
}

void objects_remove_dynamic(struct objects *objects)
{
    for (size_t rank = objects->by_name.count; rank-- > 0;) {
        uint32_t id = objects->by_name.items[rank].id;
        if (objects->by_id.items[id].dynamic) {
            objects_remove(objects, id);
        }
    }
}

struct shape *object_shape_for(const struct object *object, const struct form *form,
                               struct error *error)
{
    struct shape *own = object ? object->obstacle.shape : NULL;
    struct form own_form = form_of_shape(own);
    return own && form_equal(&own_form, form) ? shape_retain(own) : form_create_shape(form, error);
}

struct contact_body object_body(const struct object *object)
{
    return (struct contact_body){object->obstacle, object_patrols(object) ? &object->patrol : NULL};
}

struct bounds object_territory(const struct object *object)
{
    struct point2 at = plan_of(object->obstacle.at);
    struct bounds origins = object_patrols(object) ? object->patrol.bounds : bounds_of(at, at);
    return bounds_grown(origins, object->obstacle.shape->reach_mm + 2);
}

static bool comes_within(const struct objects *objects, uint32_t id, struct bounds bounds)
{
    return bounds_meet(object_territory(&objects->by_id.items[id]), bounds);
}

bool objects_patrol_near(const struct objects *objects, struct bounds bounds)
{
    for (size_t i = 0; i < objects->patrols.count; i++) {
        if (comes_within(objects, objects->patrols.items[i], bounds)) {
            return true;
        }
    }
    return false;
}

void objects_find_patrols(const struct objects *objects, struct bounds bounds, index_array *ids)
{
    ids->count = 0;
    for (size_t i = 0; i < objects->patrols.count; i++) {
        if (comes_within(objects, objects->patrols.items[i], bounds)) {
            ARRAY_PUSH(*ids, objects->patrols.items[i]);
        }
    }
    index_array_sort(ids);
}

void tile_set_add_object(struct tile_set *set, const struct object *object)
{
    int32_t reach_mm = object->obstacle.shape->reach_mm + 2;
    if (!object_patrols(object)) {
        tile_set_add_bounds(set, bounds_around(plan_of(object->obstacle.at), reach_mm));
        return;
    }
    const point3_array *points = &object->patrol.points;
    for (size_t i = 0; i < points->count; i++) {
        tile_set_add_segment(set, plan_of(points->items[i]),
                             plan_of(points->items[(i + 1) % points->count]), reach_mm);
    }
}
