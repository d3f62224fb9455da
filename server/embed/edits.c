// The public edits. Each becomes the edit that a line of a batch would be.
#include "embed/arguments.h"
#include "embed/handle.h"
#include "shared/base/sized.h"

static bool read_pose(const struct wend_nav_object *object, struct edit_line *edit,
                      struct error *error)
{
    if (object->yaw && !isfinite(*object->yaw)) {
        return error_set(error, "yaw: must be finite");
    }
    edit->has_yaw = object->yaw != NULL;
    edit->yaw_mdeg = object->yaw ? yaw_from_degrees(*object->yaw) : 0;
    edit->has_at = object->at != NULL;
    return !object->at || argument_point("at", *object->at, &edit->at, error);
}

static bool read_form(const struct wend_nav_object *object, struct edit_line *edit,
                      struct error *error)
{
    if (object->model && object->shape) {
        return error_set(error, "give a model or a shape, not both");
    }
    if (object->shape) {
        edit->shape = argument_shape(object->shape, error);
        return edit->shape != NULL;
    }
    edit->model = object->model;
    return !object->model || argument_name("model", object->model, error);
}

static bool read_removable(const char *name, const int32_t *given, int32_t max, int32_t *value,
                           struct error *error)
{
    *value = EDIT_LINE_NONE;
    return !given || *given == WEND_NONE || integer_from_number(*given, 0, max, value, error) ||
           error_prefix(error, "%s", name);
}

static bool read_filter(const struct wend_nav_object *object, struct edit_line *edit,
                        struct error *error)
{
    edit->has_sensor = object->sensor != NULL;
    edit->sensor = object->sensor && *object->sensor;
    edit->has_lock = object->lock != NULL;
    edit->has_layer = object->layer != NULL;
    return read_removable("lock", object->lock, KEY_COUNT - 1, &edit->lock, error) &&
           read_removable("layer", object->layer, LAYER_LIMIT, &edit->layer, error);
}

bool wend_nav_put(struct wend_nav *nav, const struct wend_nav_object *object)
{
    struct error *error = &nav->error;
    struct wend_nav_object known;
    if (!handle_begin(nav) || !sized_struct_read(&known, sizeof known, object, error)) {
        return false;
    }
    struct edit_line edit = {.kind = EDIT_LINE_PUT, .id = known.name};
    bool done = argument_name("name", known.name, error) && read_pose(&known, &edit, error) &&
                read_filter(&known, &edit, error) && read_form(&known, &edit, error) &&
                scene_edit(nav->scene, &edit, error);
    edit_line_finish(&edit);
    return done;
}

bool wend_nav_remove(struct wend_nav *nav, const char *name)
{
    const struct edit_line edit = {.kind = EDIT_LINE_REMOVE, .id = name};
    return handle_begin(nav) && argument_name("name", name, &nav->error) &&
           scene_edit(nav->scene, &edit, &nav->error);
}

bool wend_nav_set_edge(struct wend_nav *nav, const char *name, uint32_t index, bool passable)
{
    struct error *error = &nav->error;
    struct edit_line edit = {.kind = EDIT_LINE_EDGE, .id = name, .passable = passable};
    return handle_begin(nav) && argument_name("name", name, error) &&
           (integer_from_number(index, 0, INT32_MAX, &edit.edge_index, error) ||
            error_prefix(error, "index")) &&
           scene_edit(nav->scene, &edit, error);
}

bool wend_nav_paint(struct wend_nav *nav, struct wend_point min, struct wend_point max, double cost)
{
    struct error *error = &nav->error;
    struct edit_line edit = {.kind = EDIT_LINE_CELLS};
    if (!handle_begin(nav) || !argument_xz("min", min, &edit.area.min, error) ||
        !argument_xz("max", max, &edit.area.max, error) ||
        !(cost_from_number(cost, &edit.cost, error) || error_prefix(error, "cost"))) {
        return false;
    }
    if (edit.area.min.x >= edit.area.max.x || edit.area.min.z >= edit.area.max.z) {
        return error_set(error, "max: must be greater than min in x and z");
    }
    return scene_edit(nav->scene, &edit, error);
}
