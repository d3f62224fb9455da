// Points and lines in plan that need not lie on whole millimetres.
//
// Code that uses these keeps to +, -, *, / and sqrt, which IEEE 754 defines to the last bit, and is
// compiled with no fused multiply-add. So it gives the same result on every machine.
#pragma once

#include "shared/geometry/geometry.h"

#include <math.h>

struct fine_point {
    double x;
    double z;
};

typedef ARRAY(struct fine_point) fine_array;

struct fine_bounds {
    struct fine_point min;
    struct fine_point max;
};

// These two compile to one instruction each, which fmin and fmax do not.
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

// Both round a number that fits 32 bits.
static inline int32_t round_down(double value)
{
    int32_t whole = (int32_t)value;
    return whole - (whole > value);
}

static inline int32_t round_up(double value)
{
    return -round_down(-value);
}

static inline struct fine_point fine_of(struct point2 point)
{
    return (struct fine_point){point.x, point.z};
}

static inline struct point2 fine_round(struct fine_point point)
{
    return (struct point2){round_down(point.x + 0.5), round_down(point.z + 0.5)};
}

static inline struct fine_point fine_add(struct fine_point a, struct fine_point b)
{
    return (struct fine_point){a.x + b.x, a.z + b.z};
}

static inline struct fine_point fine_sub(struct fine_point a, struct fine_point b)
{
    return (struct fine_point){a.x - b.x, a.z - b.z};
}

static inline struct fine_point fine_scale(struct fine_point point, double factor)
{
    return (struct fine_point){point.x * factor, point.z * factor};
}

// Returns the point that lies `count` times `step` from `from`.
static inline struct fine_point fine_moved(struct fine_point from, struct fine_point step,
                                           double count)
{
    return fine_add(from, fine_scale(step, count));
}

static inline struct fine_point fine_between(struct fine_point a, struct fine_point b, double share)
{
    return fine_moved(a, fine_sub(b, a), share);
}

static inline double fine_dot(struct fine_point a, struct fine_point b)
{
    return a.x * b.x + a.z * b.z;
}

// Positive when direction `b` points to the left of direction `a`.
static inline double fine_cross(struct fine_point a, struct fine_point b)
{
    return a.z * b.x - a.x * b.z;
}

static inline struct fine_point fine_left(struct fine_point heading)
{
    return (struct fine_point){heading.z, -heading.x};
}

static inline double fine_length(struct fine_point point)
{
    return sqrt(fine_dot(point, point));
}

static inline double fine_distance(struct fine_point a, struct fine_point b)
{
    return fine_length(fine_sub(b, a));
}

static inline struct fine_point fine_unit(struct fine_point heading)
{
    return fine_scale(heading, 1 / fine_length(heading));
}

// Returns the unit vector from one point to a different one.
static inline struct fine_point fine_heading(struct fine_point from, struct fine_point to)
{
    return fine_unit(fine_sub(to, from));
}

static inline double fine_segment_distance(struct fine_point from, struct fine_point to,
                                           struct fine_point point)
{
    struct fine_point way = fine_sub(to, from);
    double whole = fine_dot(way, way);
    double along = greater(0, lesser(whole, fine_dot(way, fine_sub(point, from))));
    return fine_distance(along > 0 ? fine_moved(from, way, along / whole) : from, point);
}

static inline struct fine_bounds fine_bounds_grown(struct bounds bounds, double margin_mm)
{
    return (struct fine_bounds){{bounds.min.x - margin_mm, bounds.min.z - margin_mm},
                                {bounds.max.x + margin_mm, bounds.max.z + margin_mm}};
}

// Returns the least rectangle of whole millimetres that holds `bounds`.
static inline struct bounds fine_bounds_round(struct fine_bounds bounds)
{
    return (struct bounds){{round_down(bounds.min.x), round_down(bounds.min.z)},
                           {round_up(bounds.max.x), round_up(bounds.max.z)}};
}

static inline bool fine_bounds_meet(struct fine_bounds a, struct fine_bounds b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.z <= b.max.z && b.min.z <= a.max.z;
}

// A part of a segment, as shares of the way along it.
struct stretch {
    double from;
    double to;
};

#define STRETCH_WHOLE ((struct stretch){0, 1})

// Keeps the part where a linear function, given at the segment's two ends, is not negative. Returns
// false if nothing is left.
static inline bool stretch_keep(struct stretch *stretch, double at_start, double at_end)
{
    if (at_start < 0 && at_end < 0) {
        return false;
    }
    if (at_start < 0) {
        stretch->from = greater(stretch->from, at_start / (at_start - at_end));
    } else if (at_end < 0) {
        stretch->to = lesser(stretch->to, at_start / (at_start - at_end));
    }
    return stretch->from < stretch->to;
}

// Keeps the part of the segment from `a` to `b` that lies in a rectangle.
static inline bool stretch_keep_in_bounds(struct stretch *stretch, struct fine_point a,
                                          struct fine_point b, struct fine_bounds bounds)
{
    return stretch_keep(stretch, a.x - bounds.min.x, b.x - bounds.min.x) &&
           stretch_keep(stretch, bounds.max.x - a.x, bounds.max.x - b.x) &&
           stretch_keep(stretch, a.z - bounds.min.z, b.z - bounds.min.z) &&
           stretch_keep(stretch, bounds.max.z - a.z, bounds.max.z - b.z);
}
