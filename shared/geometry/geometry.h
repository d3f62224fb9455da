// Points in whole millimetres, and exact predicates on them.
//
// Y is up and the plan is X-Z. "Left" is an agent's left: heading +X, it is -Z. A polygon runs
// anticlockwise as seen from above when its inside is on the left of every edge.
//
// Positions lie within COORDINATE_LIMIT_MM of the origin, and outlines reach only a little farther,
// so the cross or dot product of two differences fits 64 bits and a product of two of those 128.
#pragma once

#include "shared/base/fixed.h"
#include "shared/base/memory.h"

#include <stdbool.h>

enum {
    COORDINATE_LIMIT_MM = 500 * 1000 * 1000
};

// As the y of a point that is given in plan alone: the topmost floor there.
#define POINT_TOPMOST INT32_MAX

struct point2 {
    int32_t x;
    int32_t z;
};

struct point3 {
    int32_t x;
    int32_t y;
    int32_t z;
};

// A rectangle in plan, its edges included.
struct bounds {
    struct point2 min;
    struct point2 max;
};

// It holds nothing, and becomes whatever is first included in it.
#define BOUNDS_EMPTY ((struct bounds){{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}})

// It holds all that a world can, and may still be grown.
#define BOUNDS_EVERYWHERE bounds_within((struct point2){0, 0}, INT32_MAX)

typedef ARRAY(struct point2) point2_array;
typedef ARRAY(struct point3) point3_array;

static inline struct point2 xz_of(struct point3 point)
{
    return (struct point2){point.x, point.z};
}

static inline struct point3 at_height(struct point2 point, int32_t y)
{
    return (struct point3){point.x, y, point.z};
}

static inline bool point2_equal(struct point2 a, struct point2 b)
{
    return a.x == b.x && a.z == b.z;
}

static inline bool point3_equal(struct point3 a, struct point3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline struct point2 point2_add(struct point2 a, struct point2 b)
{
    return (struct point2){a.x + b.x, a.z + b.z};
}

static inline struct point2 point2_sub(struct point2 a, struct point2 b)
{
    return (struct point2){a.x - b.x, a.z - b.z};
}

// Positive when direction `b` points to the left of direction `a`.
static inline int64_t cross(struct point2 a, struct point2 b)
{
    return (int64_t)a.z * b.x - (int64_t)a.x * b.z;
}

static inline int64_t dot(struct point2 a, struct point2 b)
{
    return (int64_t)a.x * b.x + (int64_t)a.z * b.z;
}

// Positive when `c` lies left of the line from `a` to `b`, and 0 on it. Twice the triangle's area.
static inline int64_t turn(struct point2 a, struct point2 b, struct point2 c)
{
    return cross(point2_sub(b, a), point2_sub(c, a));
}

static inline int64_t distance_squared(struct point2 a, struct point2 b)
{
    struct point2 delta = point2_sub(b, a);
    return dot(delta, delta);
}

static inline int64_t distance3_squared(struct point3 a, struct point3 b)
{
    int64_t rise = (int64_t)b.y - a.y;
    return distance_squared(xz_of(a), xz_of(b)) + rise * rise;
}

// Both distances round down. The first ignores height.
static inline int64_t xz_distance_mm(struct point3 a, struct point3 b)
{
    return fixed_sqrt(distance_squared(xz_of(a), xz_of(b)));
}

static inline int64_t distance3_mm(struct point3 a, struct point3 b)
{
    return fixed_sqrt(distance3_squared(a, b));
}

static inline struct bounds bounds_of(struct point2 a, struct point2 b)
{
    return (struct bounds){
        {a.x < b.x ? a.x : b.x, a.z < b.z ? a.z : b.z},
        {a.x > b.x ? a.x : b.x, a.z > b.z ? a.z : b.z},
    };
}

static inline struct bounds bounds_include(struct bounds bounds, struct point2 point)
{
    return (struct bounds){bounds_of(bounds.min, point).min, bounds_of(bounds.max, point).max};
}

static inline struct bounds bounds_of_points(const struct point2 *points, size_t count)
{
    struct bounds bounds = bounds_of(points[0], points[0]);
    for (size_t i = 1; i < count; i++) {
        bounds = bounds_include(bounds, points[i]);
    }
    return bounds;
}

static inline struct bounds bounds_union(struct bounds a, struct bounds b)
{
    return (struct bounds){bounds_of(a.min, b.min).min, bounds_of(a.max, b.max).max};
}

// Returns the area that `shape`, which lies round the origin, covers while the origin moves over
// `origins`.
static inline struct bounds bounds_swept(struct bounds shape, struct bounds origins)
{
    return (struct bounds){point2_add(origins.min, shape.min), point2_add(origins.max, shape.max)};
}

static inline struct bounds bounds_around(struct point2 centre, int32_t reach_mm)
{
    struct point2 reach = {reach_mm, reach_mm};
    return (struct bounds){point2_sub(centre, reach), point2_add(centre, reach)};
}

static inline struct bounds bounds_grown(struct bounds bounds, int32_t margin_mm)
{
    return (struct bounds){bounds_around(bounds.min, margin_mm).min,
                           bounds_around(bounds.max, margin_mm).max};
}

// The square round a centre, for a reach of any size. It stops outside all that a world can hold.
static inline struct bounds bounds_within(struct point2 centre, int64_t reach_mm)
{
    int64_t limit_mm = COORDINATE_LIMIT_MM + (int64_t)COORDINATE_LIMIT_MM / 20;
    return (struct bounds){
        {(int32_t)max_i64(-limit_mm, centre.x - reach_mm),
         (int32_t)max_i64(-limit_mm, centre.z - reach_mm)},
        {(int32_t)min_i64(limit_mm, centre.x + reach_mm),
         (int32_t)min_i64(limit_mm, centre.z + reach_mm)},
    };
}

// Returns the intersection of two rectangles, which must meet.
static inline struct bounds bounds_overlap(struct bounds a, struct bounds b)
{
    return (struct bounds){bounds_of(a.min, b.min).max, bounds_of(a.max, b.max).min};
}

static inline int64_t bounds_distance_squared(struct bounds bounds, struct point2 point)
{
    struct point2 nearest = {(int32_t)max_i64(bounds.min.x, min_i64(point.x, bounds.max.x)),
                             (int32_t)max_i64(bounds.min.z, min_i64(point.z, bounds.max.z))};
    return distance_squared(nearest, point);
}

static inline bool bounds_cover(struct bounds outer, struct bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.z <= inner.min.z && outer.max.x >= inner.max.x &&
           outer.max.z >= inner.max.z;
}

static inline bool bounds_hold(struct bounds bounds, struct point2 point)
{
    return bounds_cover(bounds, (struct bounds){point, point});
}

static inline bool bounds_meet(struct bounds a, struct bounds b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.z <= b.max.z && b.min.z <= a.max.z;
}

bool point_in_limits(struct point3 point);

// The point `numerator / denominator` of the way from `a` to `b`, to the nearest millimetre.
struct point2 point2_between(struct point2 a, struct point2 b, int64_t numerator,
                             int64_t denominator);
struct point3 point3_between(struct point3 a, struct point3 b, int64_t numerator,
                             int64_t denominator);

// Turns a point about the origin: x' = x cos + z sin, z' = z cos - x sin.
struct point2 point2_rotate(struct point2 point, int32_t yaw_mdeg);

// The point of a segment that is nearest to `point`, to the nearest millimetre.
struct point2 segment_nearest(struct point2 a, struct point2 b, struct point2 point);
struct point3 segment3_nearest(struct point3 a, struct point3 b, struct point3 point);

// Do two segments share a point? Their ends count.
bool segments_meet(struct point2 a, struct point2 b, struct point2 c, struct point2 d);
