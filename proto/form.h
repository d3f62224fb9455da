// Converts shapes to and from the plain data in which they are sent.
#pragma once

#include "proto/message.h"

// Borrows the shape's outline. NULL gives FORM_NONE.
struct form form_of_shape(const struct shape *shape);

// Returns a shape with one reference, or NULL with the cause in `error`. A shape's own form gives
// an identical shape.
struct shape *form_create_shape(const struct form *form, struct error *error);

bool form_equal(const struct form *a, const struct form *b);
