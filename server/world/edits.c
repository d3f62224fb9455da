#include "world/edits.h"

#include "world/topmost.h"

// Sets the kind of an error, and returns where its text goes.
static struct error *fault(struct edit_error *error, enum edit_fault kind)
{
    error->fault = kind;
    return &error->cause;
}

static bool check_dynamic(const struct object *object, struct edit_error *error)
{
    return object->dynamic || error_set(fault(error, EDIT_INVALID),
                                        "\"%s\" is static, and cannot change", object->name);
}

static bool find_height(const struct world *world, const char *name, struct point3 *point,
                        struct edit_error *error)
{
    return point->y != POINT_TOPMOST || world_topmost(world, xz_of(*point), &point->y) ||
           error_set(fault(error, EDIT_INVALID),
                     "there is no ground at an [x, z] of \"%s\" to give it a height; write "
                     "[x, y, z]",
                     name);
}

static bool find_model_shape(const struct world *world, const char *name, struct shape **shape,
                             struct edit_error *error)
{
    for (size_t i = 0; i < world->models.count; i++) {
        const struct world_model *model = &world->models.items[i];
        if (model->name && strcmp(model->name, name) == 0) {
            *shape = model->shape;
            return (model->nodes.count == 0 && model->shape) ||
                   error_set(fault(error, EDIT_INVALID),
                             "model \"%s\" has a graph, so it is for static objects only", name);
        }
    }
    return error_set(fault(error, EDIT_UNKNOWN_MODEL), "there is no model \"%s\"", name);
}

static bool choose_shape(const struct world *world, const struct put_edit *edit,
                         struct shape **shape, struct edit_error *error)
{
    if (edit->model && edit->shape) {
        return error_set(fault(error, EDIT_INVALID), "give \"%s\" a model or a shape, not both",
                         edit->name);
    }
    if (edit->model) {
        return find_model_shape(world, edit->model, shape, error);
    }
    *shape = edit->shape ? edit->shape : *shape;
    return *shape || error_set(fault(error, EDIT_INVALID),
                               "\"%s\" is new, so it needs a \"model\" or a shape", edit->name);
}

static bool choose_patrol(const struct world *world, const struct put_edit *edit,
                          struct motion_spec *patrol, point3_array *points,
                          struct edit_error *error)
{
    for (size_t i = 0; i < edit->patrol.count; i++) {
        ARRAY_PUSH(*points, edit->patrol.points[i]);
        if (!find_height(world, edit->name, &ARRAY_LAST(*points), error)) {
            return false;
        }
    }
    int32_t speed_mm_s = edit->patrol.speed_mm_s ? edit->patrol.speed_mm_s : patrol->speed_mm_s;
    *patrol = (struct motion_spec){edit->patrol.start_ms, speed_mm_s, points->items, points->count};
    return points->count == 0 || speed_mm_s != 0 ||
           error_set(fault(error, EDIT_INVALID), "the patrol of \"%s\" needs a speed", edit->name);
}

// `old` is NULL for a new object. An old one that patrols stays where it has got to.
static bool choose_position(const struct world *world, const struct put_edit *edit,
                            const struct object *old, struct object_state *state,
                            struct edit_error *error)
{
    struct point3 *at = &state->obstacle.at;
    if (edit->has_at) {
        *at = edit->at;
        return find_height(world, edit->name, at, error);
    }
    if (old && object_patrols(old)) {
        *at = motion_position(&old->patrol, edit->patrol.start_ms);
    } else if (!old && state->patrol.count > 0) {
        *at = state->patrol.points[0];
    } else if (!old) {
        return error_set(fault(error, EDIT_INVALID), "\"%s\" is new, so it needs an \"at\"",
                         edit->name);
    }
    return true;
}

static void choose_filter(const struct put_edit *edit, struct object_filter *filter)
{
    if (edit->sets_sensor) {
        filter->is_sensor = edit->filter.is_sensor;
    }
    if (edit->sets_lock) {
        filter->has_lock = edit->filter.has_lock;
        filter->lock = filter->has_lock ? edit->filter.lock : 0;
    }
    if (edit->sets_layer) {
        filter->has_layer = edit->filter.has_layer;
        filter->layer = filter->has_layer ? edit->filter.layer : 0;
    }
}

bool edit_check_put(const struct world *world, const struct objects *objects,
                    const struct put_edit *edit, struct object_state *state,
                    point3_array *patrol_points, struct edit_error *error)
{
    const struct object *old = objects_find(objects, edit->name);
    if (old && !check_dynamic(old, error)) {
        return false;
    }
    if (!old && objects->by_name.count >= OBJECT_LIMIT) {
        return error_set(fault(error, EDIT_OVER_LIMIT), "a world may hold at most %d objects",
                         OBJECT_LIMIT);
    }
    *state = old ? object_state_of(old) : (struct object_state){.name = edit->name};
    state->data = edit->has_data ? edit->data : state->data;
    state->obstacle.yaw_mdeg = edit->has_yaw ? edit->yaw_mdeg : state->obstacle.yaw_mdeg;
    choose_filter(edit, &state->obstacle.filter);
    if (state->obstacle.filter.is_sensor && state->obstacle.filter.has_lock) {
        return error_set(fault(error, EDIT_INVALID),
                         "\"%s\": a sensor blocks nobody, so it cannot have a lock", edit->name);
    }
    return choose_shape(world, edit, &state->obstacle.shape, error) &&
           (!edit->has_patrol ||
            choose_patrol(world, edit, &state->patrol, patrol_points, error)) &&
           choose_position(world, edit, old, state, error);
}

static uint32_t find_object(const struct objects *objects, const char *name,
                            struct edit_error *error)
{
    uint32_t id = objects_named(objects, name);
    if (id == 0) {
        error_set(fault(error, EDIT_UNKNOWN_OBJECT), "there is no object \"%s\"", name);
    }
    return id;
}

uint32_t edit_check_remove(const struct objects *objects, const char *name,
                           struct edit_error *error)
{
    uint32_t id = find_object(objects, name, error);
    return id != 0 && check_dynamic(objects_get(objects, id), error) ? id : 0;
}

uint32_t edit_check_edge(const struct objects *objects, const char *name, uint32_t edge,
                         struct edit_error *error)
{
    uint32_t id = find_object(objects, name, error);
    const struct object *object = objects_get(objects, id);
    if (object && object->edges.count == 0) {
        error_set(fault(error, EDIT_UNKNOWN_EDGE), "\"%s\" has no graph", name);
        return 0;
    }
    if (object && edge >= object->edges.count) {
        error_set(fault(error, EDIT_UNKNOWN_EDGE), "\"%s\" has no edge %u: it has %zu edges", name,
                  edge, object->edges.count);
        return 0;
    }
    return id;
}
