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
    spatial_hash_finish(&index->by_group);
    tile_set_finish(&index->tiles);
    tile_set_finish(&index->shifted);
    ARRAY_FREE(index->found);
    memset(index, 0, sizeof *index);
}

uint64_t object_index_group(struct object_filter filter)
{
    return 2 * (filter.has_layer ? (uint64_t)filter.layer + 1 : 0) + filter.is_sensor;
}

// What the index knew of an object before it changed.
struct former_object {
    bool patrolled;
    bool was_sensor;
};

static struct former_object former_of(const struct object *object)
{
    return (struct former_object){object && object_patrols(object),
                                  object && object->obstacle.filter.is_sensor};
}

// `object` is NULL for one that is gone.
static void update(struct sim *sim, uint32_t id, struct former_object former,
                   const struct object *object)
{
    struct object_index *index = &sim->object_index;
    struct object_filter filter = object ? object->obstacle.filter : (struct object_filter){0};
    bool patrols = object && object_patrols(object);
    index->sensor_count = index->sensor_count + filter.is_sensor - former.was_sensor;
    if (patrols && !former.patrolled) {
        ARRAY_PUSH(index->patrols, id);
    } else if (former.patrolled && !patrols) {
        index_array_remove(&index->patrols, id);
    }
    tile_set_clear(&index->tiles);
    if (object) {
        tile_set_add_object(&index->tiles, object);
    }
    spatial_hash_put(&index->by_place, id, &index->tiles);
    tile_set_shift(&index->shifted, &index->tiles, object_index_group(filter));
    spatial_hash_put(&index->by_group, id, &index->shifted);
}

uint32_t object_index_put(struct sim *sim, uint32_t id, const struct object_state *state)
{
    struct former_object former = former_of(objects_find(&sim->objects, state->name));
    id = objects_put(&sim->objects, id, state);
    struct object *object = objects_get(&sim->objects, id);
    if (object->patrol.points.count == 1) {
        object->obstacle.at = object->patrol.points.items[0];
    }
    update(sim, id, former, object);
    return id;
}

void object_index_remove(struct sim *sim, uint32_t id)
{
    update(sim, id, former_of(objects_get(&sim->objects, id)), NULL);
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
            update(sim, id, former_of(NULL), object);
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

// Appends those objects of one group that are on the tiles, may reach into the bounds and are not
// open to the character's keys.
static void find_in_group(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                          struct object_filter group, struct character_filter filter,
                          index_array *ids)
{
    struct object_index *index = &sim->object_index;
    tile_set_shift(&index->shifted, tiles, object_index_group(group));
    spatial_hash_find(&index->by_group, &index->shifted, &index->found);
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED, (int64_t)index->found.count);
    for (size_t i = 0; i < index->found.count; i++) {
        const struct object *object = objects_get(&sim->objects, index->found.items[i]);
        if (object_index_group(object->obstacle.filter) == object_index_group(group) &&
            (group.is_sensor || filter_blocks(object->obstacle.filter, filter)) &&
            bounds_meet(object_territory(object), bounds)) {
            ARRAY_PUSH(*ids, index->found.items[i]);
        }
    }
}

static void find_in_layer(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                          bool is_sensor, struct character_filter filter, index_array *ids)
{
    struct object_filter everywhere = {.is_sensor = is_sensor};
    struct object_filter own = {is_sensor, .has_layer = true, .layer = filter.layer};
    ids->count = 0;
    find_in_group(sim, tiles, bounds, everywhere, filter, ids);
    find_in_group(sim, tiles, bounds, own, filter, ids);
    index_array_sort(ids);
}

void object_index_find_blockers(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                                struct character_filter filter, index_array *ids)
{
    find_in_layer(sim, tiles, bounds, false, filter, ids);
}

void object_index_find_sensors(struct sim *sim, const struct tile_set *tiles, struct bounds bounds,
                               struct character_filter filter, index_array *ids)
{
    find_in_layer(sim, tiles, bounds, true, filter, ids);
}

index_array object_index_find_patrols(const struct sim *sim, struct bounds bounds,
                                      struct character_filter filter)
{
    const index_array *patrols = &sim->object_index.patrols;
    index_array near = {0};
    for (size_t i = 0; i < patrols->count; i++) {
        const struct object *object = objects_get(&sim->objects, patrols->items[i]);
        if (filter_blocks(object->obstacle.filter, filter) &&
            bounds_meet(object_territory(object), bounds)) {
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
