#include "shared/cli/edit_line.h"

#include "shared/geometry/collision_filter.h"

static bool read_pose(struct field put, struct edit_line *edit)
{
    struct field at = field_key(&put, "at");
    struct field yaw = field_key(&put, "yaw");
    struct field patrol = field_key(&put, "patrol");
    edit->has_at = at.value != NULL;
    edit->has_yaw = yaw.value != NULL;
    edit->has_patrol = patrol.value != NULL;
    return (!at.value || field_point(at, &edit->at)) &&
           (!yaw.value || field_yaw(yaw, &edit->yaw_mdeg)) &&
           (!patrol.value || json_is_null(patrol.value) ||
            field_patrol(patrol, &edit->patrol, &edit->patrol_speed_mm_s));
}

static bool read_removable(struct field field, int32_t max, bool *given, int32_t *value)
{
    *given = field.value != NULL;
    *value = EDIT_LINE_NONE;
    return !field.value || json_is_null(field.value) || field_integer(field, 0, max, value);
}

static bool read_filter(struct field put, struct edit_line *edit)
{
    struct field sensor = field_key(&put, "sensor");
    edit->has_sensor = sensor.value != NULL;
    return (!sensor.value || field_bool(sensor, &edit->sensor)) &&
           read_removable(field_key(&put, "lock"), KEY_COUNT - 1, &edit->has_lock, &edit->lock) &&
           read_removable(field_key(&put, "layer"), LAYER_LIMIT, &edit->has_layer, &edit->layer);
}

static bool read_put(struct field put, struct edit_line *edit)
{
    static const char *const keys[] = {"id",      "model",  SHAPE_KEYS, "at",   "yaw",
                                       "dynamic", "patrol", "graph",    "data", "sensor",
                                       "lock",    "layer",  NULL};
    struct field model = field_key(&put, "model");
    struct field dynamic = field_key(&put, "dynamic");
    struct field graph = field_key(&put, "graph");
    struct field data = field_key(&put, "data");
    edit->kind = EDIT_LINE_PUT;
    if (!field_object(put, keys) || !field_name(field_key(&put, "id"), &edit->id) ||
        (model.value && !field_name(model, &edit->model)) || !field_shape(put, &edit->shape)) {
        return false;
    }
    if (edit->model && edit->shape) {
        return field_fail(put, "give a \"model\" or a shape, not both");
    }
    if (dynamic.value && !json_is_true(dynamic.value)) {
        return field_fail(dynamic, "can only be true; static objects belong in the world file");
    }
    if (graph.value) {
        return field_fail(graph, "is for static objects, which belong in the world file");
    }
    return read_pose(put, edit) && (!data.value || field_data(data, &edit->data)) &&
           read_filter(put, edit);
}

static bool read_edge(struct field edge, struct edit_line *edit)
{
    static const char *const keys[] = {"object", "index", "passable", NULL};
    edit->kind = EDIT_LINE_EDGE;
    return field_object(edge, keys) && field_name(field_key(&edge, "object"), &edit->id) &&
           field_integer(field_key(&edge, "index"), 0, INT32_MAX, &edit->edge_index) &&
           field_bool(field_key(&edge, "passable"), &edit->passable);
}

static bool read_cells(struct field cells, struct edit_line *edit)
{
    static const char *const keys[] = {"rect", "cost", NULL};
    edit->kind = EDIT_LINE_CELLS;
    return field_object(cells, keys) && field_rect(field_key(&cells, "rect"), &edit->area) &&
           field_cost(field_key(&cells, "cost"), &edit->cost);
}

bool edit_line_read(struct field line, struct edit_line *edit)
{
    static const char *const keys[] = {EDIT_LINE_KEYS, NULL};
    *edit = (struct edit_line){0};
    if (!field_object(line, keys)) {
        return false;
    }
    if (json_object_size(line.value) != 1) {
        return field_fail(line,
                          "an edit has exactly one of \"put\", \"remove\", \"edge\" and \"cells\"");
    }
    struct field put = field_key(&line, "put");
    struct field edge = field_key(&line, "edge");
    struct field cells = field_key(&line, "cells");
    if (put.value) {
        return read_put(put, edit);
    }
    if (edge.value) {
        return read_edge(edge, edit);
    }
    if (cells.value) {
        return read_cells(cells, edit);
    }
    edit->kind = EDIT_LINE_REMOVE;
    return field_name(field_key(&line, "remove"), &edit->id);
}

void edit_line_finish(struct edit_line *edit)
{
    shape_release(edit->shape);
    ARRAY_FREE(edit->patrol);
    *edit = (struct edit_line){0};
}
