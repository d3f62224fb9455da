// The client library's points and paths, as both programs print them.
#pragma once

#include "shared/geometry/geometry.h"

#include <jansson.h>
#include <wend/client.h>

struct point3 in_millimetres(struct wend_point point);

json_t *json_point(struct wend_point point);
json_t *json_points(const struct wend_point *points, size_t count);
json_t *json_path(const struct wend_path *path);
