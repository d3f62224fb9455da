#include "world/objects.h"

#include <assert.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct object_name *)left)->name,
                  ((const struct object_name *)right)->name);
}

// Returns the index at which the name stands in `by_name`, or would stand.
static size_t name_rank(const struct objects *objects, const char *name)
{
    size_t rank = 0;
    ARRAY_BISECT(objects->by_name, rank, strcmp(objects->by_name.items[rank].name, name) < 0);
    return rank;
}

static struct object object_from_world(const struct world *world, const struct world_object *source)
{
    struct object object = {memory_copy_text(source->id), source->dynamic,
                            .obstacle = world_obstacle(world, source)};
    shape_retain(object.obstacle.shape);
    const struct world_model *model = &world->models.items[source->model];
    for (size_t i = 0; i < model->edges.count; i++) {
        ARRAY_PUSH(object.edges, model->edges.items[i].passable);
    }
    if (object.dynamic) {
        motion_set_patrol(&object.patrol,
                          (struct motion_spec){0, source->patrol_speed_mm_s, source->patrol.items,
                                               source->patrol.count});
    }
    return object;
}

void objects_init(struct objects *objects, const struct world *world)
{
    *objects = (struct objects){.lowest_free = (uint32_t)world->objects.count + 1};
    ARRAY_PUSH(objects->by_id, (struct object){0});
    for (uint32_t id = 1; id <= world->objects.count; id++) {
        ARRAY_PUSH(objects->by_id, object_from_world(world, &world->objects.items[id - 1]));
        ARRAY_PUSH(objects->by_name, (struct object_name){objects->by_id.items[id].name, id});
    }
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
}

uint32_t objects_named(const struct objects *objects, const char *name)
{
    size_t rank = name_rank(objects, name);
    if (rank == objects->by_name.count || strcmp(objects->by_name.items[rank].name, name) != 0) {
        return 0;
    }
    return objects->by_name.items[rank].id;
}

bool objects_can_put(const struct objects *objects, uint32_t id, const char *name)
{
    const struct object *object = objects_get(objects, id);
    if (object) {
        return object->dynamic && strcmp(object->name, name) == 0;
    }
    return id != 0 && id <= objects->by_id.count + OBJECT_LIMIT &&
           objects_named(objects, name) == 0;
}

static void add(struct objects *objects, uint32_t id, const char *name)
{
    while (id >= objects->by_id.count) {
        ARRAY_PUSH(objects->by_id, (struct object){0});
    }
    objects->by_id.items[id] = (struct object){.name = memory_copy_text(name), .dynamic = true};
    size_t rank = name_rank(objects, name);
    ARRAY_INSERT(objects->by_name, rank, (struct object_name){objects->by_id.items[id].name, id});
}

uint32_t objects_put(struct objects *objects, uint32_t id, const struct object_state *state)
{
    id = id != 0 ? id : objects_named(objects, state->name);
    while (id == 0 && objects_get(objects, objects->lowest_free)) {
        objects->lowest_free++;
    }
    id = id != 0 ? id : objects->lowest_free;
    if (!objects_get(objects, id)) {
        add(objects, id, state->name);
    }
    struct object *object = &objects->by_id.items[id];
    assert(object->dynamic && state->obstacle.shape);
    if (state->patrol.count == 0 || state->patrol.points != object->patrol.points.items) {
        motion_set_patrol(&object->patrol, state->patrol);
    }
    shape_retain(state->obstacle.shape);
    shape_release(object->obstacle.shape);
    object->obstacle = state->obstacle;
    byte_array_set(&object->data, state->data);
    return id;
}

void objects_remove(struct objects *objects, uint32_t id)
{
    struct object *object = objects_get(objects, id);
    assert(object && object->dynamic);
    size_t rank = name_rank(objects, object->name);
    ARRAY_REMOVE(objects->by_name, rank);
    object_finish(object);
    objects->lowest_free = (uint32_t)min_i64(objects->lowest_free, id);
}
