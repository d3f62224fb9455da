#include "shared/base/fixed.h"

#include <stdbool.h>

enum {
    QUARTER_TURN_MDEG = FULL_TURN_MDEG / 4,
    HALF_TURN_MDEG = FULL_TURN_MDEG / 2,
    // The series ends with x^15 / 15!, which leaves less than one part in 2^30.
    LAST_SINE_POWER = 15,
};

// Pi times 2^40.
static const int64_t PI_Q40 = 3454217652358;

int64_t fixed_divide(int128 numerator, int128 denominator)
{
    if (denominator < 0) {
        numerator = -numerator;
        denominator = -denominator;
    }
    int128 shifted = numerator + denominator / 2;
    // Dividing in 64 bits is several times quicker.
    bool is_small = shifted == (int64_t)shifted && denominator == (int64_t)denominator;
    int128 quotient = is_small ? (int64_t)shifted / (int64_t)denominator : shifted / denominator;
    if (quotient * denominator > shifted) {
        quotient--;
    }
    return (int64_t)quotient;
}

// Taylor's series in Horner's form: x (1 - x^2/(2*3) (1 - x^2/(4*5) (...))).
static int32_t first_quadrant_sin(int32_t angle_mdeg)
{
    if (angle_mdeg == QUARTER_TURN_MDEG) {
        return TRIG_ONE;
    }
    int64_t x = (angle_mdeg * PI_Q40 / HALF_TURN_MDEG) >> 10;
    int64_t square = (x * x) >> 30;
    int64_t factor = TRIG_ONE;
    for (int32_t power = LAST_SINE_POWER; power > 1; power -= 2) {
        uint32_t term = (uint32_t)((square * factor) >> 30);
        factor = TRIG_ONE - term / (uint32_t)(power * (power - 1));
    }
    return (int32_t)min_i64((x * factor) >> 30, TRIG_ONE);
}

int32_t fixed_sin(int32_t angle_mdeg)
{
    int32_t angle = angle_mdeg % FULL_TURN_MDEG;
    if (angle < 0) {
        angle += FULL_TURN_MDEG;
    }
    int32_t sign = angle < HALF_TURN_MDEG ? 1 : -1;
    angle %= HALF_TURN_MDEG;
    if (angle > QUARTER_TURN_MDEG) {
        angle = HALF_TURN_MDEG - angle;
    }
    return sign * first_quadrant_sin(angle);
}

int32_t fixed_cos(int32_t angle_mdeg)
{
    return fixed_sin(angle_mdeg % FULL_TURN_MDEG + QUARTER_TURN_MDEG);
}
