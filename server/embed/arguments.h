// Converts a caller's metres to millimetres. An error names the argument as <wend/nav.h> does.
#pragma once

#include "shared/geometry/shape.h"

#include <wend/types.h>

bool argument_milli(const char *name, double number, int32_t min_milli, int32_t max_milli,
                    int32_t *milli, struct error *error);

// Ignores the point's y.
bool argument_xz(const char *name, struct wend_point given, struct point2 *point,
                 struct error *error);

// WEND_TOPMOST becomes POINT_TOPMOST.
bool argument_point(const char *name, struct wend_point given, struct point3 *point,
                    struct error *error);

// Checks the name of an object or a model.
bool argument_name(const char *name, const char *text, struct error *error);

// Returns a shape with one reference, or NULL.
struct shape *argument_shape(const struct wend_shape *given, struct error *error);
