// Where something is at a given time, as it follows a path or loops round a patrol.
//
// Server and clients call these same integer functions on the same waypoints, so positions never
// travel. Each leg lasts a whole number of microseconds, and within a leg motion is linear.
#pragma once

#include "shared/base/time_units.h"
#include "shared/geometry/geometry.h"

// Times are milliseconds since the world's epoch, from 0 to this (35,000 years).
#define MOTION_TIME_LIMIT_MS ((int64_t)1 << 50)
// The end of a wait that has no end.
#define MOTION_FOREVER_US INT64_MAX

enum {
    MOTION_SPEED_LIMIT_MM_S = 1000 * 1000,
    MOTION_DEFAULT_SPEED_MM_S = 4000,
};

// The description of a motion, as it is given and sent. It borrows its points.
struct motion_spec {
    // Until this time, whatever moves waits at the first point.
    int64_t start_ms;
    // The speed along the 3D legs. It is at least 1, unless there is only one point.
    int32_t speed_mm_s;
    const struct point3 *points;
    size_t count;
};

// All zeros is an empty motion, which has no position.
struct motion {
    int64_t start_ms;
    int32_t speed_mm_s;
    // A patrol goes from its last point to its first, and on for ever. A path ends in a wait.
    bool loops;
    point3_array points;
    // How long after the start each point is reached. A patrol has one more: its period.
    ARRAY(int64_t) offsets_us;
    // The bounds of all the points.
    struct bounds bounds;
};

// A stretch of time, from `start_us` up to but without `end_us`. In a wait, `from` equals `to`.
struct motion_leg {
    struct point3 from;
    struct point3 to;
    int64_t start_us;
    int64_t end_us;
    // The index of the point `to`: 0 before the start, and the count of points after a path's end.
    size_t next;
};

// Both replace the motion with a copy of the spec, which must not borrow this motion's points.
// A spec with no points empties it.
void motion_set_path(struct motion *motion, struct motion_spec spec);
void motion_set_patrol(struct motion *motion, struct motion_spec spec);

void motion_finish(struct motion *motion);

// The spec that gives this motion. It borrows the motion's points.
struct motion_spec motion_spec_of(const struct motion *motion);

// How long a leg of a path lasts. Both its length and the time round up, so that nothing exceeds
// its speed.
int64_t motion_leg_duration_us(struct point3 from, struct point3 to, int32_t speed_mm_s);

// The rest need a motion that is not empty.

// The position, to the nearest millimetre.
struct point3 motion_position(const struct motion *motion, int64_t time_ms);

// Returns the leg or wait that holds an instant, which is given in microseconds.
struct motion_leg motion_leg_at(const struct motion *motion, int64_t time_us);
// The position at a time that the leg holds.
struct point3 motion_leg_position(const struct motion_leg *leg, int64_t time_ms);

// The first whole millisecond at which a path has reached its last point.
int64_t motion_end_ms(const struct motion *motion);
