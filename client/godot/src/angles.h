// Converts between Wend's yaw, in degrees, and a node's rotation about Y, in radians.
//
// Both turn the same way. But a character with a yaw of 0 faces +Z, and a node with a rotation of 0
// faces -Z, so for characters they differ by half a turn.
#pragma once

#include <math.h>

#define ANGLES_RADIANS_PER_DEGREE (3.14159265358979323846 / 180)

static inline double rotation_of_object(double yaw)
{
    return remainder(yaw, 360) * ANGLES_RADIANS_PER_DEGREE;
}

static inline double rotation_of_character(double yaw)
{
    return rotation_of_object(yaw - 180);
}

static inline double yaw_of_object(double rotation)
{
    return remainder(rotation / ANGLES_RADIANS_PER_DEGREE, 360);
}

static inline double yaw_of_character(double rotation)
{
    return yaw_of_object(rotation) + 180;
}
