#include "sim/core/object_index.h"

#include "sim/core/context.h"

enum {
    // A test costs as much again for each so many corners of the object.
    SPOKES_PER_TEST = 12,
};

void object_index_finish(struct object_index *index)
{
    ARRAY_FREE(index->patrols);
    spatial_hash_finish(&index->by_place);
    tile_set_finish(&index->tiles);
    memset(index, 0, sizeof *index);
}

// `object` is NULL for one that is gone.
static void update(struct sim *sim, uint32_t id, bool patrolled, const struct object *object)
{
    struct object_index *index = &sim->object_index;
    bool patrols = object && object_patrols(object);
    if (patrols && !patrolled) {
        ARRAY_PUSH(index->patrols, id);
    } else if (patrolled && !patrols) {
        index_array_remove(&index->patrols, id);
    }
    tile_set_clear(&index->tiles);
    if (object) {
        tile_set_add_object(&index->tiles, object);
    }
    spatial_hash_put(&index->by_place, id, &index->tiles);
}

uint32_t object_index_put(struct sim *sim, uint32_t id, const struct object_state *state)
{
    const struct object *old = objects_find(&sim->objects, state->name);
    bool patrolled = old && object_patrols(old);
    id = objects_put(&sim->objects, id, state);
    struct object *object = objects_get(&sim->objects, id);
    if (object->patrol.points.count == 1) {
        object->obstacle.at = object->patrol.points.items[0];
    }
    update(sim, id, patrolled, object);
    return id;
}

void object_index_remove(struct sim *sim, uint32_t id)
{
    update(sim, id, object_patrols(objects_get(&sim->objects, id)), NULL);
    objects_remove(&sim->objects, id);
}

bool object_index_set_edge(struct sim *sim, uint32_t id, uint32_t edge, bool passable)
{
    struct object *object = objects_get(&sim->objects, id);
    assert(object && edge < object->edges.count);
    if (object->edges.items[edge] == passable) {
        return false;
    }
    object->edges.items[edge] = passable;
    return true;
}

void object_index_load_world(struct sim *sim)
{
    objects_init(&sim->objects, sim->world);
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        struct object *object = objects_get(&sim->objects, id);
        if (object->patrol.points.count == 1) {
            object->obstacle.at = object->patrol.points.items[0];
        }
        if (object->dynamic) {
            update(sim, id, false, object);
        }
    }
}

void object_index_remove_dynamic(struct sim *sim)
{
    // Going backwards through the names moves the fewest entries.
    for (size_t rank = sim->objects.by_name.count; rank-- > 0;) {
        uint32_t id = sim->objects.by_name.items[rank].id;
        if (objects_get(&sim->objects, id)->dynamic) {
            object_index_remove(sim, id);
        }
    }
}

index_array object_index_find_patrols(const struct sim *sim, struct bounds bounds)
{
    const index_array *patrols = &sim->object_index.patrols;
    index_array near = {0};
    for (size_t i = 0; i < patrols->count; i++) {
        if (bounds_meet(object_territory(objects_get(&sim->objects, patrols->items[i])), bounds)) {
            ARRAY_PUSH(near, patrols->items[i]);
        }
    }
    index_array_sort(&near);
    return near;
}

struct mover object_mover(const struct object *object)
{
    return (struct mover){object->obstacle, object_patrols(object) ? &object->patrol : NULL};
}

int64_t object_contact_tests(const struct shape *shape)
{
    return 1 + (int64_t)shape->spokes.count / SPOKES_PER_TEST;
}

struct bounds object_territory(const struct object *object)
{
    struct point2 at = xz_of(object->obstacle.at);
    struct bounds origins = object_patrols(object) ? object->patrol.bounds : bounds_of(at, at);
    return bounds_grown(origins, object->obstacle.shape->reach_mm + 2);
}

void tile_set_add_object(struct tile_set *set, const struct object *object)
{
    if (!object_patrols(object)) {
        tile_set_add_bounds(set, object_territory(object));
        return;
    }
    const point3_array *points = &object->patrol.points;
    for (size_t i = 0; i < points->count; i++) {
        tile_set_add_segment(set, xz_of(points->items[i]),
                             xz_of(points->items[(i + 1) % points->count]),
                             object->obstacle.shape->reach_mm + 2);
    }
}
