// Finds which tiles of a square grid a segment or a convex polygon may touch, a row at a time.
#pragma once

#include "shared/geometry/geometry.h"

// A range of x, both ends included. It is empty if `low` is above `high`.
struct span {
    int64_t low;
    int64_t high;
};

static inline void span_include_edge(struct span *span, struct point2 a, struct point2 b,
                                     int64_t min_z, int64_t max_z)
{
    struct point2 top = a.z <= b.z ? a : b;
    struct point2 bottom = a.z <= b.z ? b : a;
    if (bottom.z < min_z || top.z > max_z) {
        return;
    }
    int64_t width = (int64_t)bottom.x - top.x;
    int64_t depth = (int64_t)bottom.z - top.z;
    int64_t first = top.z >= min_z ? top.x : top.x + width * (min_z - top.z) / depth;
    int64_t last = bottom.z <= max_z ? bottom.x : top.x + width * (max_z - top.z) / depth;
    // The span is widened by one each way, since the division rounds.
    span->low = min_i64(span->low, min_i64(first, last) - 1);
    span->high = max_i64(span->high, max_i64(first, last) + 1);
}

// Covers the part of the figure from `min_z` to `max_z`. Two points make a segment.
static inline struct span span_of(const struct point2 *points, size_t count, int64_t min_z,
                                  int64_t max_z)
{
    struct span span = {INT32_MAX, INT32_MIN};
    for (size_t i = 1; i < count; i++) {
        span_include_edge(&span, points[i - 1], points[i], min_z, max_z);
    }
    if (count > 2) {
        span_include_edge(&span, points[count - 1], points[0], min_z, max_z);
    }
    return span;
}
