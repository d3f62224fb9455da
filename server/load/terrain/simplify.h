// Turns a heightmap into few triangles that keep close to its samples.
#pragma once

#include "load/terrain/heightmap.h"
#include "shared/geometry/geometry.h"

enum {
    // Where a triangle would make a cliff walkable, or gentle ground a cliff, its error counts this
    // many times.
    TERRAIN_CLIFF_WEIGHT = 8,
};

// Heights are in the samples' own units.
struct terrain_limits {
    int32_t tolerance;
    // An error of up to this hides no cliff, and so has no extra weight.
    int32_t harmless_error;
    // Rounding alone may part two neighbouring samples by this much.
    int32_t rounding;
    // The steepest floor rises this much from one column to the next, and from one row to the next.
    double column_rise;
    double row_rise;
    size_t triangle_count;
};

struct terrain_triangles {
    // Each triangle has three corners, anticlockwise. A corner's x is its column, and z its row.
    point2_array corners;
    // No sample lies farther than this above or below the triangles, in the samples' own units.
    int32_t error;
    // This much of the area in plan is steeper than a floor.
    int32_t steep_percent;
};

// Adds corners until the error is within the tolerance, or the triangles reach their limit. The
// result is the same on every machine. The caller frees the corners.
struct terrain_triangles terrain_simplify(const struct heightmap *map,
                                          const struct terrain_limits *limits);
