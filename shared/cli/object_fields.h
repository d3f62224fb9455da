// Reads the fields of an object that are the same in world files and in edits.
#pragma once

#include "shared/cli/field.h"
#include "shared/geometry/shape.h"

// Add these to the known keys of any JSON object that may describe a shape.
#define SHAPE_KEYS "box", "cylinder", "outline", "height", "mesh"

enum {
    PATROL_POINT_LIMIT = 4096,
};

// Reads the shape that an object's SHAPE_KEYS give. `*shape` is NULL if there is none.
bool field_shape(struct field object, struct shape **shape);

// Reads {"points": [...], "speed": S}. The caller frees `points` whether or not it succeeds.
bool field_patrol(struct field patrol, point3_array *points, int32_t *speed_mm_s);
