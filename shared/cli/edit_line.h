// One line of the JSON Lines that change a world: `put`, `remove`, `edge` or `cells`.
#pragma once

#include "shared/cli/object_fields.h"

enum edit_line_kind {
    EDIT_LINE_PUT,
    EDIT_LINE_REMOVE,
    EDIT_LINE_EDGE,
    EDIT_LINE_CELLS,
};

enum {
    EDIT_LINE_NONE = -1
};

// The keys that make a line an edit.
#define EDIT_LINE_KEYS "put", "remove", "edge", "cells"

// All zeros is an empty one. Its texts are borrowed from the JSON document.
struct edit_line {
    enum edit_line_kind kind;
    // The object that is put or removed, or that has the edge.
    const char *id;

    // A put gives a model's name, a shape or neither. What it leaves out keeps its value.
    const char *model;
    struct shape *shape;
    bool has_at;
    // Here and in a patrol, y may be POINT_TOPMOST.
    struct point3 at;
    bool has_yaw;
    int32_t yaw_mdeg;
    // `"patrol": null` has no points, and ends a patrol.
    bool has_patrol;
    point3_array patrol;
    int32_t patrol_speed_mm_s;
    // The game's own text, or NULL.
    const char *data;
    bool has_sensor;
    bool sensor;
    // `null` for a lock or a layer gives EDIT_LINE_NONE, which takes the object's away.
    bool has_lock;
    int32_t lock;
    bool has_layer;
    int32_t layer;

    int32_t edge_index;
    bool passable;

    struct bounds area;
    // In thousandths, where 0 blocks.
    int32_t cost;
};

// Call edit_line_finish afterwards, whether or not it succeeds.
bool edit_line_read(struct field line, struct edit_line *edit);
void edit_line_finish(struct edit_line *edit);
