// Turns a heightmap into few triangles that keep close to its samples.
#pragma once

#include "load/terrain/heightmap.h"
#include "shared/geometry/geometry.h"

struct terrain_triangles {
    // Each triangle has three corners, anticlockwise. A corner's x is its column, and z its row.
    point2_array corners;
    // No sample lies farther than this above or below the triangles, in the samples' own units.
    int32_t error;
};

// Adds corners until the error is at most `tolerance`, or there are `triangle_limit` triangles. The
// result is the same on every machine. The caller frees the corners.
struct terrain_triangles terrain_simplify(const struct heightmap *map, int32_t tolerance,
                                          size_t triangle_limit);
