#include "nav/zones/drive.h"

// A radian, in billionths of a degree.
#define RADIAN_NDEG INT64_C(57295779513)

enum {
    THOUSAND = 1000
};

// Finds the heading by bisection to a thousandth of a degree. The remaining angle is small enough
// to equal its tangent.
static int64_t heading_of(struct point2 move)
{
    int32_t mdeg = cross((struct point2){1, 0}, move) < 0 ? -FULL_TURN_MDEG / 2 : 0;
    int32_t limit = mdeg + FULL_TURN_MDEG / 2;
    while (limit - mdeg > 1) {
        int32_t middle = mdeg + (limit - mdeg) / 2;
        if (cross((struct point2){fixed_cos(middle), -fixed_sin(middle)}, move) >= 0) {
            mdeg = middle;
        } else {
            limit = middle;
        }
    }
    struct point2 facing = {fixed_cos(mdeg), -fixed_sin(mdeg)};
    return (int64_t)mdeg * THOUSAND + fixed_divide((int128)cross(facing, move) * RADIAN_NDEG,
                                                   (int128)dot(facing, move) * THOUSAND);
}

// Returns the same turn as an angle above -180 degrees and at most 180.
static int64_t shorter_way(int64_t turn_udeg)
{
    int64_t left = (turn_udeg % DRIVE_FULL_TURN_UDEG + DRIVE_FULL_TURN_UDEG) % DRIVE_FULL_TURN_UDEG;
    return left > DRIVE_FULL_TURN_UDEG / 2 ? left - DRIVE_FULL_TURN_UDEG : left;
}

static int64_t length_um(struct point3 from, struct point3 to)
{
    int64_t squared = distance3_squared(from, to);
    int64_t guess = fixed_sqrt(squared) * THOUSAND;
    int128 target = (int128)squared * THOUSAND * THOUSAND;
    // Newton's method. The guess is within a millimetre, and at least one.
    for (int round = 0; round < 4; round++) {
        guess = fixed_divide((int128)guess * guess + target, (int128)2 * guess);
    }
    return guess;
}

static void add_turn(drive_steps *steps, int64_t turn_udeg, struct drive_wheels wheels)
{
    struct drive_step step = {.turn_udeg = turn_udeg};
    if (wheels.radius_um > 0) {
        step.right_wheel_udeg =
            fixed_divide((int128)turn_udeg * wheels.base_um, (int128)2 * wheels.radius_um);
        step.left_wheel_udeg = -step.right_wheel_udeg;
    }
    ARRAY_PUSH(*steps, step);
}

static void add_advance(drive_steps *steps, int64_t advance_um, struct drive_wheels wheels)
{
    struct drive_step step = {.advance_um = advance_um};
    if (wheels.radius_um > 0) {
        step.right_wheel_udeg =
            fixed_divide((int128)advance_um * RADIAN_NDEG, (int128)wheels.radius_um * THOUSAND);
        step.left_wheel_udeg = step.right_wheel_udeg;
    }
    ARRAY_PUSH(*steps, step);
}

void drive_plan(const struct point3 *points, size_t count, int64_t heading_udeg,
                struct drive_wheels wheels, drive_steps *steps)
{
    steps->count = 0;
    for (size_t i = 1; i < count; i++) {
        struct point2 move = point2_sub(xz_of(points[i]), xz_of(points[i - 1]));
        int64_t turn_udeg = dot(move, move) > 0 ? shorter_way(heading_of(move) - heading_udeg) : 0;
        if (turn_udeg != 0) {
            add_turn(steps, turn_udeg, wheels);
            heading_udeg += turn_udeg;
        }
        if (!point3_equal(points[i - 1], points[i])) {
            add_advance(steps, length_um(points[i - 1], points[i]), wheels);
        }
    }
}
