// The oracle's own plane geometry: millimetres in floating point, sharing nothing with the planner.
#pragma once

#include "world/world.h"

// The planner rounds to the millimetre, so within this of an outline either answer is right.
#define TOLERANCE_MM 3.0
// Floating-point noise stays far below this, even at the edge of the world.
#define NOISE_MM 1e-4

struct vec {
    double x;
    double z;
};

struct line {
    struct vec from;
    struct vec to;
};

typedef ARRAY(struct vec) vec_array;
typedef ARRAY(struct line) line_array;

static inline struct vec vec_of(struct point3 point)
{
    return (struct vec){point.x, point.z};
}

static inline struct vec vec_step(struct vec from, struct vec direction, double times)
{
    return (struct vec){from.x + direction.x * times, from.z + direction.z * times};
}

static inline struct vec vec_between(struct vec from, struct vec to)
{
    return (struct vec){to.x - from.x, to.z - from.z};
}

static inline double vec_dot(struct vec a, struct vec b)
{
    return a.x * b.x + a.z * b.z;
}

static inline double vec_distance(struct vec a, struct vec b)
{
    struct vec delta = vec_between(a, b);
    return sqrt(vec_dot(delta, delta));
}

// A quarter turn to the left.
static inline struct vec vec_left(struct vec direction)
{
    return (struct vec){direction.z, -direction.x};
}

static inline double line_length(struct line line)
{
    return vec_distance(line.from, line.to);
}

static inline struct vec line_at(struct line line, double share)
{
    return vec_step(line.from, vec_between(line.from, line.to), share);
}

// Of length 1.
struct vec line_direction(struct line line);
// How far to the left of the endless line the point is.
double line_offset(struct line line, struct vec point);
// The share of the way along at which the line is nearest to the point, from 0 to 1.
double line_nearest(struct line line, struct vec point);
double line_distance(struct line line, struct vec point);
// Finds the share of the way along `line` at which it meets `other`. Parallel lines never meet.
bool line_meets(struct line line, struct line other, double *share);
double lines_distance(struct line a, struct line b);

// Cuts `line` wherever one of `others` meets it or ends on it.
void line_split(struct line line, const line_array *others, line_array *parts);

// Does a ray from the point cross an odd number of the lines?
bool lines_enclose(const line_array *lines, struct vec point);

// Where a point of a model lies once the model is posed.
struct vec vec_posed(struct vec local, struct point3 at, int32_t yaw_mdeg);
