// Reads a world file's "models" and "objects", with their shapes, graphs and patrols.
#include "load/load_limits.h"
#include "load/mesh/mesh_file.h"
#include "load/sections.h"
#include "shared/cli/object_fields.h"
#include "shared/cli/suggest.h"
#include "shared/motion/motion.h"

#include <string.h>

struct object_reader {
    const char *path;
    struct world *world;
    const struct ground_index *ground;
    // May be NULL.
    struct load_memo *memo;
    // Maps a model's name to its index in the world.
    struct hash_map model_indices;
    // Maps an object's id to its index in the file, or to SIZE_MAX if a level file added it.
    struct hash_map object_indices;
    size_t graph_size;
};

static bool read_edge_ends(struct field item, const point3_array *nodes, struct world_edge *edge)
{
    int32_t last = (int32_t)nodes->count - 1;
    int32_t from = 0;
    int32_t to = 0;
    if (!field_integer(field_key(&item, "from"), 0, last, &from) ||
        !field_integer(field_key(&item, "to"), 0, last, &to)) {
        return false;
    }
    edge->from = (uint32_t)from;
    edge->to = (uint32_t)to;
    return !point3_equal(nodes->items[from], nodes->items[to]) ||
           field_fail(item, "the edge has no length: nodes %d and %d are the same point", from, to);
}

static bool read_edge_options(struct field item, struct world_edge *edge)
{
    struct field passable = field_key(&item, "passable");
    struct field one_way = field_key(&item, "one_way");
    struct field bypass = field_key(&item, "bypass");
    struct field width = field_key(&item, "bypass_width");
    struct field max_radius = field_key(&item, "max_radius");
    int side = BYPASS_NONE;
    bool read = (!passable.value || field_bool(passable, &edge->passable)) &&
                (!one_way.value || field_bool(one_way, &edge->one_way)) &&
                (!bypass.value || field_choice(bypass, BYPASS_NAMES, &side)) &&
                (!width.value ||
                 field_milli(width, 0, LOAD_BYPASS_WIDTH_LIMIT_MM, &edge->bypass_width_mm)) &&
                (!max_radius.value ||
                 field_milli(max_radius, 0, COORDINATE_LIMIT_MM, &edge->max_radius_mm));
    edge->bypass = (enum bypass)side;
    return read;
}

static bool read_lock(struct field owner, bool *has_lock, uint32_t *lock)
{
    struct field field = field_key(&owner, "lock");
    int32_t key = 0;
    *has_lock = field.value != NULL;
    bool read = !field.value || field_integer(field, 0, KEY_COUNT - 1, &key);
    *lock = (uint32_t)key;
    return read;
}

// Reads how an edge is travelled, and by whom. The kind sets the default of `one_way`.
static bool read_edge_travel(struct field item, struct world_edge *edge)
{
    struct field kind = field_key(&item, "kind");
    struct field speed = field_key(&item, "speed");
    struct field cost = field_key(&item, "cost");
    int choice = LEG_WALK;
    int32_t price = COST_PLAIN;
    bool read =
        (!kind.value || field_choice(kind, WORDS(LEG_KIND_NAMES), &choice)) &&
        (!speed.value || field_milli(speed, 1, MOTION_SPEED_LIMIT_MM_S, &edge->speed_mm_s)) &&
        (!cost.value || load_open_cost(cost, "close an edge with \"passable\": false", &price)) &&
        read_lock(item, &edge->has_lock, &edge->lock);
    edge->kind = (enum leg_kind)choice;
    edge->one_way = edge->kind == LEG_DROP;
    edge->cost = price == COST_PLAIN ? 0 : price;
    return read;
}

static bool read_edge(struct field item, struct world_model *model)
{
    static const char *const keys[] = {"from",         "to",      "passable",   "bypass",
                                       "bypass_width", "one_way", "max_radius", "kind",
                                       "speed",        "lock",    "cost",       NULL};
    struct world_edge edge = {
        .passable = true,
        .bypass_width_mm = WORLD_DEFAULT_BYPASS_WIDTH_MM,
        .max_radius_mm = INT32_MAX,
    };
    if (!field_object(item, keys) || !read_edge_ends(item, &model->nodes, &edge) ||
        !read_edge_travel(item, &edge) || !read_edge_options(item, &edge)) {
        return false;
    }
    if (leg_kind_is_airborne(edge.kind) && edge.bypass != BYPASS_NONE) {
        return field_fail(field_key(&item, "bypass"), "nobody can step off a jump or a drop");
    }
    ARRAY_PUSH(model->edges, edge);
    return true;
}

static bool read_graph(struct field graph, struct world_model *model)
{
    static const char *const keys[] = {"nodes", "edges", NULL};
    struct field nodes = field_key(&graph, "nodes");
    struct field edges = field_key(&graph, "edges");
    if (!field_object(graph, keys) || !field_array(nodes, 2, LOAD_GRAPH_SIZE_LIMIT) ||
        !field_array(edges, 1, LOAD_GRAPH_SIZE_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(nodes.value); i++) {
        int32_t mm[3] = {0};
        if (!field_coordinates(field_item(&nodes, i), "[x, y, z] from the object's \"at\"", 3,
                               mm)) {
            return false;
        }
        ARRAY_PUSH(model->nodes, (struct point3){mm[0], mm[1], mm[2]});
    }
    for (size_t i = 0; i < json_array_size(edges.value); i++) {
        if (!read_edge(field_item(&edges, i), model)) {
            return false;
        }
    }
    return true;
}

static bool has_shape_or_graph(struct field owner)
{
    static const char *const keys[] = {SHAPE_KEYS, MESH_MODEL_KEYS, "graph"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_object_get(owner.value, keys[i])) {
            return true;
        }
    }
    return false;
}

static bool read_mesh_shape(struct field owner, const struct object_reader *reader,
                            struct world_model *model)
{
    void **kept = reader->memo ? load_memo_shape(reader->memo, owner.value) : NULL;
    if (kept && *kept) {
        model->shape = shape_retain(*kept);
        model->is_from_mesh = true;
        return true;
    }
    bool read = mesh_read_shape(owner, reader->path, reader->world, model);
    if (kept) {
        *kept = shape_retain(model->shape);
    }
    return read;
}

static bool read_shape(struct field owner, const struct object_reader *reader,
                       struct world_model *model)
{
    static const char *const mesh_keys[] = {MESH_MODEL_KEYS};
    static const char *const shape_keys[] = {SHAPE_KEYS};
    bool has_mesh = field_key(&owner, "mesh").value != NULL;
    for (size_t i = 0; i < (has_mesh ? COUNT_OF(shape_keys) : COUNT_OF(mesh_keys)); i++) {
        struct field other = field_key(&owner, has_mesh ? shape_keys[i] : mesh_keys[i]);
        if (other.value && strcmp(other.key, "mesh") != 0) {
            return field_fail(other, "%s with \"mesh\"", has_mesh ? "does not go" : "goes only");
        }
    }
    return has_mesh ? read_mesh_shape(owner, reader, model) : field_shape(owner, &model->shape);
}

// Adds the model that the shape and graph keys of `owner` describe.
static bool add_model(struct field owner, const char *name, const struct object_reader *reader)
{
    struct world *world = reader->world;
    ARRAY_PUSH(world->models, (struct world_model){.name = name ? memory_copy_text(name) : NULL});
    struct world_model *model = &ARRAY_LAST(world->models);
    struct field graph = field_key(&owner, "graph");
    if (!read_shape(owner, reader, model) || (graph.value && !read_graph(graph, model))) {
        return false;
    }
    return model->shape || graph.value ||
           field_fail(owner, "needs %sa \"box\", \"cylinder\", \"outline\", \"mesh\" or \"graph\"",
                      name ? "" : "a \"model\", or ");
}

static bool read_models(struct field models, struct object_reader *reader)
{
    static const char *const keys[] = {SHAPE_KEYS, MESH_MODEL_KEYS, "graph", NULL};
    if (!json_is_object(models.value)) {
        return field_mismatch(models, "an object with a key for each model's name");
    }
    if (json_object_size(models.value) > LOAD_LIST_LIMIT) {
        return field_fail(models, "may hold at most %d models", LOAD_LIST_LIMIT);
    }
    for (void *at = json_object_iter(models.value); at;
         at = json_object_iter_next(models.value, at)) {
        const char *name = json_object_iter_key(at);
        struct field model = field_key(&models, name);
        if (name[0] == '\0' || strlen(name) > NAME_LIMIT_BYTES) {
            return field_fail(models, "a name must be 1 to %d bytes long, not %zu",
                              NAME_LIMIT_BYTES, strlen(name));
        }
        hash_map_insert(&reader->model_indices, text_key(name))->index =
            reader->world->models.count;
        if (!field_object(model, keys) || !add_model(model, name, reader)) {
            return false;
        }
    }
    return true;
}

static bool read_model_choice(struct field item, struct object_reader *reader, size_t *index)
{
    struct field model = field_key(&item, "model");
    if (!model.value) {
        *index = reader->world->models.count;
        return add_model(item, NULL, reader);
    }
    const char *name = NULL;
    if (!field_name(model, &name)) {
        return false;
    }
    if (has_shape_or_graph(item)) {
        return field_fail(item, "give a \"model\", or a shape or graph in place, not both");
    }
    const struct hash_map_entry *found = hash_map_find(&reader->model_indices, text_key(name));
    if (!found) {
        suggest_unknown_entry(model.error, "model", name, &reader->model_indices);
        return field_blame(model);
    }
    *index = found->index;
    return true;
}

static bool read_id(struct field item, struct object_reader *reader, struct world_object *object)
{
    struct field id = field_key(&item, "id");
    const char *name = NULL;
    if (!field_name(id, &name)) {
        return false;
    }
    const struct hash_map_entry *earlier = hash_map_find(&reader->object_indices, text_key(name));
    if (earlier && earlier->index == SIZE_MAX) {
        return field_fail(id, "\"%s\" is already the id of an object in a level", name);
    }
    if (earlier) {
        return field_fail(id, "\"%s\" is already the id of objects[%zu]", name, earlier->index);
    }
    hash_map_insert(&reader->object_indices, text_key(name))->index = item.index;
    object->id = memory_copy_text(name);
    return true;
}

static bool read_motion(struct field item, const struct ground_index *ground,
                        struct world_object *object)
{
    const struct world *world = ground->world;
    struct field dynamic = field_key(&item, "dynamic");
    struct field patrol = field_key(&item, "patrol");
    object->dynamic = patrol.value != NULL;
    if (dynamic.value && !field_bool(dynamic, &object->dynamic)) {
        return false;
    }
    if (patrol.value && !object->dynamic) {
        return field_fail(dynamic, "an object that patrols is dynamic");
    }
    if (object->dynamic && world->models.items[object->model].nodes.count > 0) {
        return field_fail(item, "an object with a graph cannot be dynamic or patrol");
    }
    return !patrol.value ||
           (field_patrol(patrol, &object->patrol, &object->patrol_speed_mm_s) &&
            load_resolve_heights(field_key(&patrol, "points"), ground, &object->patrol));
}

// Reads whom an object is in the way of. Only a dynamic object can differ between characters.
static bool read_filter(struct field item, const struct world *world, struct world_object *object)
{
    struct object_filter *filter = &object->filter;
    struct field sensor = field_key(&item, "sensor");
    struct field lock = field_key(&item, "lock");
    struct field layer = field_key(&item, "layer");
    int32_t number = 0;
    if ((sensor.value && !field_bool(sensor, &filter->is_sensor)) ||
        !read_lock(item, &filter->has_lock, &filter->lock) ||
        (layer.value && !field_integer(layer, 0, LAYER_LIMIT, &number))) {
        return false;
    }
    filter->has_layer = layer.value != NULL;
    filter->layer = (uint32_t)number;
    if (filter->is_sensor && lock.value) {
        return field_fail(lock, "a sensor blocks nobody, so it cannot have a lock");
    }
    struct field cause = lock.value ? lock : layer.value ? layer : sensor;
    if (object_filter_equal(*filter, (struct object_filter){0})) {
        return true;
    }
    if (world->models.items[object->model].nodes.count > 0) {
        return field_fail(cause, "an object with a graph is static, so it cannot have this key%s",
                          lock.value ? "; put the lock on its edges" : "");
    }
    if (!filter->is_sensor && json_is_false(field_key(&item, "dynamic").value)) {
        return field_fail(cause, "only a dynamic object can have this key; remove "
                                 "\"dynamic\": false");
    }
    object->dynamic = true;
    return true;
}

static bool read_pose(struct field item, const struct ground_index *ground,
                      struct world_object *object)
{
    struct field at = field_key(&item, "at");
    struct field yaw = field_key(&item, "yaw");
    if (!at.value && object->patrol.count > 0) {
        object->at = object->patrol.items[0];
    } else if (!field_point(at, &object->at) || !load_resolve_height(at, ground, &object->at)) {
        return false;
    }
    return !yaw.value || field_yaw(yaw, &object->yaw_mdeg);
}

static bool check_placed_graph(struct field item, struct object_reader *reader,
                               const struct world_object *object)
{
    const struct world_model *model = &reader->world->models.items[object->model];
    reader->graph_size += model->nodes.count + model->edges.count;
    if (reader->graph_size > LOAD_GRAPH_SIZE_LIMIT) {
        return field_fail(item, "a world's objects may have at most %d nodes and edges in all",
                          LOAD_GRAPH_SIZE_LIMIT);
    }
    for (uint32_t i = 0; i < model->nodes.count; i++) {
        if (!point_in_limits(world_node(reader->world, object, i))) {
            return field_fail(item, "node %u of its graph lies over %d m from the world's origin",
                              i, COORDINATE_LIMIT_MM / 1000);
        }
    }
    return true;
}

static bool read_object(struct field item, struct object_reader *reader)
{
    static const char *const keys[] = {"id",   "model", SHAPE_KEYS, MESH_MODEL_KEYS, "graph",
                                       "at",   "yaw",   "dynamic",  "patrol",        "sensor",
                                       "lock", "layer", NULL};
    struct world *world = reader->world;
    ARRAY_PUSH(world->objects, (struct world_object){0});
    struct world_object *object = &ARRAY_LAST(world->objects);
    return field_object(item, keys) && read_id(item, reader, object) &&
           read_model_choice(item, reader, &object->model) &&
           read_motion(item, reader->ground, object) && read_filter(item, world, object) &&
           read_pose(item, reader->ground, object) && check_placed_graph(item, reader, object);
}

bool load_objects(struct field root, const char *path, const struct ground_index *ground,
                  struct load_memo *memo, struct world *world)
{
    struct object_reader reader = {.path = path, .world = world, .ground = ground, .memo = memo};
    for (size_t i = 0; i < world->objects.count; i++) {
        hash_map_insert(&reader.object_indices, text_key(world->objects.items[i].id))->index =
            SIZE_MAX;
    }
    struct field models = field_key(&root, "models");
    struct field objects = field_key(&root, "objects");
    bool read = (!models.value || read_models(models, &reader)) &&
                (!objects.value || field_array(objects, 0, LOAD_LIST_LIMIT));
    for (size_t i = 0; read && i < json_array_size(objects.value); i++) {
        read = read_object(field_item(&objects, i), &reader);
    }
    hash_map_finish(&reader.model_indices, NULL);
    hash_map_finish(&reader.object_indices, NULL);
    return read;
}
