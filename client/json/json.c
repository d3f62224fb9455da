#include "client/json/json.h"

#include "shared/cli/output.h"

struct point3 in_millimetres(struct wend_point point)
{
    return (struct point3){(int32_t)lround(point.x * 1000), (int32_t)lround(point.y * 1000),
                           (int32_t)lround(point.z * 1000)};
}

json_t *json_point(struct wend_point point)
{
    return output_point(in_millimetres(point));
}

json_t *json_points(const struct wend_point *points, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, json_point(points[i]));
    }
    return array;
}

json_t *json_path(const struct wend_path *path)
{
    return output_path_event((struct output_path){
        .character = path->character,
        .seq = path->seq,
        .reason = wend_reason_name(path->reason),
        .start_ms = path->start_ms,
        .speed = path->speed,
        .status = wend_status_name(path->status),
        .kind = wend_leg_kind_name(path->kind),
        .has_yaw = path->has_yaw,
        .yaw = path->yaw,
        .points = json_points(path->points, path->point_count),
    });
}
