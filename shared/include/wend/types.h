// What Wend's libraries have in common. Lengths are metres, with Y up.
#ifndef WEND_TYPES_H
#define WEND_TYPES_H

#include <math.h>
#include <stddef.h>

// As the y of a point that you pass in: the topmost floor there.
#define WEND_TOPMOST HUGE_VAL

struct wend_point {
    double x;
    double y;
    double z;
};

enum wend_status {
    WEND_STATUS_REACHED = 0,
    // The goal is blocked or cut off. The path ends at the nearest reachable point.
    WEND_STATUS_PARTIAL = 1,
    // There is no ground near the start.
    WEND_STATUS_NO_START = 2,
};

enum wend_shape_kind {
    WEND_SHAPE_NONE = 0,
    WEND_SHAPE_BOX = 1,
    WEND_SHAPE_CYLINDER = 2,
    WEND_SHAPE_OUTLINE = 3,
};

// Its origin is at its base: in the middle, for a box or a cylinder.
struct wend_shape {
    enum wend_shape_kind kind;
    // A box's sizes. A cylinder's radius is x. For every kind, y is the height.
    struct wend_point size;
    // A simple polygon, whose y is ignored.
    const struct wend_point *outline;
    size_t outline_count;
};

#endif
