// A stride is a character's body in straight, even motion for a span of time. This module has the
// one test of whether two of them touch.
#pragma once

#include "shared/motion/motion.h"

#define FOREVER_US MOTION_FOREVER_US

enum {
    // Velocities are millimetres a microsecond, with this many bits after the point.
    STRIDE_VELOCITY_BITS = 40,
};

struct timed_point {
    struct point3 at;
    // The link on which one arrives there, or NAV_NO_LINK.
    uint32_t link;
    int64_t time_us;
};

struct stride {
    int64_t start_us;
    // Only a stride that stands still may last for ever.
    int64_t end_us;
    int64_t velocity_x;
    int64_t velocity_y;
    int64_t velocity_z;
    struct point3 from;
    int32_t radius_mm;
};

// How far apart two bodies must be.
struct clearance {
    int32_t gap_mm;
    // Bodies whose heights differ by this much pass over each other.
    int32_t height_mm;
    // Without this, two that are too near already touch only if they are getting nearer still. That
    // lets a character walk away from a neighbour.
    bool is_strict;
};

// Returns the part of a leg between two of its times. The part must be under 4 km long.
struct stride stride_of_leg(struct timed_point from, struct timed_point to, int64_t start_us,
                            int64_t end_us, int32_t radius_mm);

// How long the strides last into which a leg is cut, so that none is longer than `longest_mm`.
int64_t stride_duration_us(struct timed_point from, struct timed_point to, int64_t longest_mm);

// Nobody can stop in the air, so a jump or a drop holds its whole line until it lands. The line is
// a row of bodies that stand for that time, and this returns how many.
int64_t flight_body_count(struct timed_point from, struct timed_point to, int32_t radius_mm);
struct stride flight_body(struct timed_point from, struct timed_point to, int32_t radius_mm,
                          int64_t index);

static inline struct stride stride_standing(struct point3 at, int64_t start_us, int64_t end_us,
                                            int32_t radius_mm)
{
    return (struct stride){start_us, end_us, .from = at, .radius_mm = radius_mm};
}

static inline bool stride_is_still(const struct stride *stride)
{
    return (stride->velocity_x | stride->velocity_y | stride->velocity_z) == 0;
}

static inline int32_t stride_travel_mm(int64_t velocity, int64_t duration_us)
{
    int64_t half = (int64_t)1 << (STRIDE_VELOCITY_BITS - 1);
    return (int32_t)((velocity * duration_us + half) >> STRIDE_VELOCITY_BITS);
}

static inline struct point3 stride_position(const struct stride *stride, int64_t time_us)
{
    int64_t duration_us = time_us - stride->start_us;
    return (struct point3){stride->from.x + stride_travel_mm(stride->velocity_x, duration_us),
                           stride->from.y + stride_travel_mm(stride->velocity_y, duration_us),
                           stride->from.z + stride_travel_mm(stride->velocity_z, duration_us)};
}

// The way from the stride's start to its end.
static inline struct point2 stride_heading(const struct stride *stride)
{
    return point2_sub(xz_of(stride_position(stride, stride->end_us)), xz_of(stride->from));
}

// The ground that the body covers.
static inline struct bounds stride_bounds(const struct stride *stride)
{
    struct point2 to = xz_of(stride_position(stride, stride->end_us));
    return bounds_grown(bounds_of(xz_of(stride->from), to), stride->radius_mm);
}

// When two bodies first come too near in the time that they share, or FOREVER_US.
int64_t stride_contact_us(const struct stride *a, const struct stride *b,
                          struct clearance clearance);
