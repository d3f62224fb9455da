// The parts of an object that world files and edits spell alike.
#pragma once

#include "shared/cli/field.h"
#include "shared/geometry/shape.h"

// For the list of known keys of an object that may hold a shape.
#define SHAPE_KEYS "box", "cylinder", "outline", "height", "mesh"

enum {
    PATROL_POINT_LIMIT = 4096,
};

// Reads the shape that an object's SHAPE_KEYS give. `*shape` is NULL if there is none.
bool field_shape(struct field object, struct shape **shape);

// Reads {"points": [...], "speed": S}. The caller frees `points` whether or not it succeeds.
bool field_patrol(struct field patrol, point3_array *points, int32_t *speed_mm_s);
