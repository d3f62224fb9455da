// Makes a model's shape from its mesh. The footprint is the mesh's projection onto the X-Z plane,
// with any holes filled.
#pragma once

#include "load/mesh/soup.h"
#include "shared/geometry/shape.h"

// The shape keeps the mesh's origin and reaches up to its top. Simplifying the footprint only ever
// grows it. One in several parts gives its convex hull, and sets `*is_hull`. Returns NULL on error.
struct shape *footprint_shape(const struct soup *soup, bool *is_hull, struct error *error);
