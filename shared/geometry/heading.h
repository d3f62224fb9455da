// Directions in plan, as vectors of any length.
#pragma once

#include "shared/geometry/geometry.h"

// The vector of that length, which may be negative. No direction gives no vector.
static inline struct point2 heading_scale(struct point2 heading, int64_t length_mm)
{
    // A short vector's length would round badly, so it is made long first.
    int64_t longer = max_i64(llabs(heading.x), llabs(heading.z));
    if (longer == 0) {
        return heading;
    }
    int64_t x = (int64_t)heading.x * TRIG_ONE / longer;
    int64_t z = (int64_t)heading.z * TRIG_ONE / longer;
    int64_t length = fixed_sqrt(x * x + z * z);
    return (struct point2){(int32_t)fixed_divide((int128)x * length_mm, length),
                           (int32_t)fixed_divide((int128)z * length_mm, length)};
}

enum {
    YAW_HEADING_MM = 1 << 20,
};

// The vector of YAW_HEADING_MM that is turned so far from +X.
static inline struct point2 heading_of_yaw(int32_t yaw_mdeg)
{
    return point2_rotate((struct point2){YAW_HEADING_MM, 0}, yaw_mdeg);
}

// A quarter turn to the left.
static inline struct point2 heading_left(struct point2 heading)
{
    return (struct point2){heading.z, -heading.x};
}

// The point that far along a heading, kept within the world's limits.
static inline struct point2 heading_step(struct point2 from, struct point2 heading,
                                         int64_t length_mm)
{
    struct point2 to = point2_add(from, heading_scale(heading, length_mm));
    return (struct point2){
        (int32_t)clamp_i64(to.x, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM),
        (int32_t)clamp_i64(to.z, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM),
    };
}
