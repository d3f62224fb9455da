#include "results.h"

#include "angles.h"

static struct variant variant_data(struct wend_data data)
{
    return variant_bytes(data.bytes, data.size);
}

void results_event(struct variant *into, const struct wend_event *event)
{
    const struct wend_path *route = event->type == WEND_EVENT_ROUTE ? event->path : NULL;
    variant_set(into, "type", variant_int(event->type));
    variant_set(into, "request", variant_int(event->request));
    variant_set(into, "character", variant_int(event->character));
    variant_set(into, "object", variant_int(event->object_id));
    variant_set(into, "index", variant_int(event->index));
    variant_set(into, "role", variant_int(event->role));
    variant_set(into, "status", variant_int(event->status));
    variant_set(into, "refusal", variant_int(event->refusal));
    variant_set(into, "hit", variant_int(event->hit));
    variant_set(into, "port", variant_int(event->port));
    variant_set(into, "found", variant_bool(event->found));
    variant_set(into, "passable", variant_bool(event->passable));
    variant_set(into, "out_of_view", variant_bool(event->out_of_view));
    variant_set(into, "time_ms", variant_int(event->time_ms));
    variant_set(into, "end_ms", variant_int(event->end_ms));
    variant_set(into, "rate", variant_float(event->rate));
    variant_set(into, "cost", variant_float(event->cost));
    variant_set(into, "at", variant_point(event->at));
    variant_set(into, "normal", variant_point(event->normal));
    variant_set(into, "low", variant_point(event->min));
    variant_set(into, "high", variant_point(event->max));
    variant_set(into, "text", variant_text(event->text));
    variant_set(into, "name", variant_text(event->name));
    variant_set(into, "host", variant_text(event->host));
    variant_set(into, "identity", variant_text(event->identity));
    variant_set(into, "data", variant_data(event->data));
    if (route) {
        variant_set(into, "points", variant_points(route->points, route->point_count));
    }
}

void results_character(struct variant *into, const struct wend_character *character)
{
    variant_set(into, "id", variant_int(character->id));
    variant_set(into, "radius", variant_float(character->radius));
    variant_set(into, "data", variant_data(character->data));
    variant_set(into, "trusted", variant_bool(character->trusted));
    variant_set(into, "keys", variant_int(character->keys));
    variant_set(into, "layer", variant_int(character->layer));
    variant_set(into, "identity", variant_text(character->identity));
}

void results_object(struct variant *into, const struct wend_object *object)
{
    const struct wend_shape *shape = object->sensor ? &object->sensor_shape : &object->shape;
    struct wend_point size = shape->size;
    if (shape->kind == WEND_SHAPE_CYLINDER) {
        size = (struct wend_point){2 * size.x, size.y, 2 * size.x};
    }
    variant_set(into, "number", variant_int(object->id));
    variant_set(into, "id", variant_text(object->name));
    variant_set(into, "dynamic", variant_bool(object->dynamic));
    variant_set(into, "sensor", variant_bool(object->sensor));
    variant_set(into, "lock", variant_int(object->lock));
    variant_set(into, "layer", variant_int(object->layer));
    variant_set(into, "shape", variant_int(shape->kind));
    variant_set(into, "size", variant_point(size));
    variant_set(into, "outline", variant_points(shape->outline, shape->outline_count));
    variant_set(into, "at", variant_point(object->at));
    variant_set(into, "yaw", variant_float(rotation_of_object(object->yaw)));
    variant_set(into, "patrol", variant_points(object->patrol, object->patrol_count));
    variant_set(into, "patrol_speed", variant_float(object->patrol_speed));
    variant_set(into, "data", variant_data(object->data));
}

void results_pose(struct variant *into, const struct wend_pose *pose, double rotation)
{
    variant_set(into, "position", variant_point(pose->position));
    variant_set(into, "velocity", variant_point(pose->velocity));
    variant_set(into, "yaw", variant_float(rotation));
}

void results_all_poses(struct variant *into, struct wend_client *client)
{
    size_t capacity = wend_client_characters(client, NULL, 0);
    struct variant memory =
        variant_array(TYPE_OF(PACKED_BYTE_ARRAY), capacity * sizeof(struct wend_sample));
    struct wend_sample *samples = variant_items(&memory);
    size_t count = wend_client_sample_all(client, samples, capacity);
    count = count < capacity ? count : capacity;

    struct variant id_array = variant_array(TYPE_OF(PACKED_INT64_ARRAY), count);
    struct variant position_array = variant_array(TYPE_OF(PACKED_VECTOR3_ARRAY), count);
    struct variant velocity_array = variant_array(TYPE_OF(PACKED_VECTOR3_ARRAY), count);
    struct variant yaw_array = variant_array(TYPE_OF(PACKED_FLOAT32_ARRAY), count);
    struct variant kind_array = variant_array(TYPE_OF(PACKED_BYTE_ARRAY), count);
    int64_t *ids = variant_items(&id_array);
    struct vector3 *positions = variant_items(&position_array);
    struct vector3 *velocities = variant_items(&velocity_array);
    float *yaws = variant_items(&yaw_array);
    uint8_t *kinds = variant_items(&kind_array);
    for (size_t i = 0; i < count; i++) {
        ids[i] = samples[i].character;
        positions[i] = vector3_of(samples[i].pose.position);
        velocities[i] = vector3_of(samples[i].pose.velocity);
        yaws[i] = (float)rotation_of_character(samples[i].pose.yaw);
        kinds[i] = (uint8_t)samples[i].kind;
    }
    variant_set(into, "characters", id_array);
    variant_set(into, "positions", position_array);
    variant_set(into, "velocities", velocity_array);
    variant_set(into, "yaws", yaw_array);
    variant_set(into, "kinds", kind_array);
    variant_finish(&memory);
}

void results_way_ahead(struct variant *into, const struct wend_client *client, uint32_t character)
{
    size_t count = wend_client_way_ahead(client, character, NULL, 0);
    struct variant memory =
        variant_array(TYPE_OF(PACKED_BYTE_ARRAY), count * sizeof(struct wend_waypoint));
    struct wend_waypoint *waypoints = variant_items(&memory);
    wend_client_way_ahead(client, character, waypoints, count);

    struct variant point_array = variant_array(TYPE_OF(PACKED_VECTOR3_ARRAY), count);
    struct variant time_array = variant_array(TYPE_OF(PACKED_INT64_ARRAY), count);
    struct vector3 *points = variant_items(&point_array);
    int64_t *times_ms = variant_items(&time_array);
    for (size_t i = 0; i < count; i++) {
        points[i] = vector3_of(waypoints[i].position);
        times_ms[i] = waypoints[i].time_ms;
    }
    variant_set(into, "points", point_array);
    variant_set(into, "times_ms", time_array);
    variant_finish(&memory);
}
