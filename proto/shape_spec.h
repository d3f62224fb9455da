// Converts shapes to and from the plain data in which they are sent.
#pragma once

#include "proto/message.h"

// Borrows the shape's outline. NULL gives SHAPE_SPEC_NONE.
struct shape_spec shape_spec_of(const struct shape *shape);

// Returns a shape with one reference, or NULL with the cause in `error`. A shape's own form gives
// an identical shape.
struct shape *shape_spec_create_shape(const struct shape_spec *form, struct error *error);

bool shape_spec_equal(const struct shape_spec *a, const struct shape_spec *b);
