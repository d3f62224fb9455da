#include "shared/motion/facing.h"

enum {
    UDEG_PER_MDEG = 1000,
    // A direction is scaled up to about this many bits, so that the turns below lose nothing.
    WORKING_BITS = 40,
};

// Item i is the angle whose tangent is 2 to the power of -i, in millionths of a degree.
static const int32_t TURNS_UDEG[] = {
    45000000, 26565051, 14036243, 7125016, 3576334, 1789911, 895174, 447614, 223811, 111906, 55953,
    27976,    13988,    6994,     3497,    1749,    874,     437,    219,    109,    55,     27};

// This is CORDIC: it turns the direction towards +Z by ever smaller angles, and adds those up.
static int32_t first_quadrant_mdeg(int64_t x, int64_t z)
{
    while (max_i64(x, z) < (int64_t)1 << WORKING_BITS) {
        x *= 2;
        z *= 2;
    }
    int32_t angle_udeg = 0;
    for (size_t i = 0; i < COUNT_OF(TURNS_UDEG); i++) {
        int sign = x >= 0 ? 1 : -1;
        int64_t turned_x = x - sign * (z >> i);
        z += llabs(x) >> i;
        x = turned_x;
        angle_udeg += sign * TURNS_UDEG[i];
    }
    return (angle_udeg + UDEG_PER_MDEG / 2) / UDEG_PER_MDEG;
}

int32_t facing_towards(struct point2 direction)
{
    if (direction.x == 0 && direction.z == 0) {
        return 0;
    }
    int32_t yaw_mdeg = first_quadrant_mdeg(llabs(direction.x), llabs(direction.z));
    yaw_mdeg = direction.z < 0 ? FULL_TURN_MDEG / 2 - yaw_mdeg : yaw_mdeg;
    return direction.x < 0 ? (FULL_TURN_MDEG - yaw_mdeg) % FULL_TURN_MDEG : yaw_mdeg;
}

// The direction of the leg that ends at a point.
static struct point2 leg_to(const struct motion *motion, size_t point)
{
    return point2_sub(xz_of(motion->points.items[point]), xz_of(motion->points.items[point - 1]));
}

static bool is_direction(struct point2 leg)
{
    return dot(leg, leg) >= (int64_t)FACING_LEAST_LEG_MM * FACING_LEAST_LEG_MM;
}

// Returns the end of the leg that gives the direction on the way to the point `next`, or 0.
static size_t find_leg(const struct motion *motion, size_t next)
{
    size_t last = motion->points.count - 1;
    for (size_t i = next < last ? next : last; i > 0; i--) {
        if (is_direction(leg_to(motion, i))) {
            return i;
        }
    }
    for (size_t i = next + 1; i <= last; i++) {
        if (is_direction(leg_to(motion, i))) {
            return i;
        }
    }
    return 0;
}

bool facing_has_direction(const struct motion *motion)
{
    return find_leg(motion, 0) != 0;
}

int32_t facing_on_path(const struct motion *motion, bool has_yaw, bool keeps_yaw, int32_t yaw_mdeg,
                       int64_t time_ms, int32_t otherwise_mdeg)
{
    size_t next = motion_leg_at(motion, time_ms * US_PER_MS).next;
    size_t leg = find_leg(motion, next);
    if (has_yaw && (keeps_yaw || next == motion->points.count || leg == 0)) {
        return (yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG;
    }
    return leg != 0 ? facing_towards(leg_to(motion, leg)) : otherwise_mdeg;
}
