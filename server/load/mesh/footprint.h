// The shape of a model that is given as a mesh: its shadow from above, with any holes filled.
#pragma once

#include "load/mesh/soup.h"
#include "shared/geometry/shape.h"

// The shape keeps the mesh's own origin and reaches up to its top. It holds the whole shadow, and
// only grows where it is simplified. A shadow in several parts gives their convex hull, and sets
// `*is_hull`. Returns NULL on an error.
struct shape *footprint_shape(const struct soup *soup, bool *is_hull, struct error *error);
