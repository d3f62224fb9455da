// A path as the moves of a two-wheeled robot: turn on the spot, advance, turn, advance.
//
// Angles are in millionths of a degree, like a yaw: 0 faces +X, and a positive turn is to the left.
// Lengths are in micrometres. A robot that counts only its wheels' turns adds up every error, so
// these are finer than the path itself.
#pragma once

#include "shared/geometry/geometry.h"

enum {
    DRIVE_FULL_TURN_UDEG = 360 * 1000 * 1000
};

struct drive_wheels {
    // The distance between the wheels.
    int64_t base_um;
    int64_t radius_um;
};

// Either a turn or an advance. A wheel that rolls forwards turns by a positive angle.
struct drive_step {
    int64_t turn_udeg;
    int64_t advance_um;
    int64_t left_wheel_udeg;
    int64_t right_wheel_udeg;
};

typedef ARRAY(struct drive_step) drive_steps;

// Replaces `steps`. Turns go the short way, and advances follow any slope. With a wheel radius of
// 0, the wheels' angles are left at 0.
void drive_plan(const struct point3 *points, size_t count, int64_t heading_udeg,
                struct drive_wheels wheels, drive_steps *steps);
