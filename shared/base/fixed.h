// Integer arithmetic that gives the same bits on every machine.
#pragma once

#include <math.h>
#include <stdint.h>

__extension__ typedef __int128 int128;

enum {
    FULL_TURN_MDEG = 360000,
    // Sines and cosines are scaled so that this value stands for 1.
    TRIG_ONE = 1 << 30,
};

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
    return max_i64(low, min_i64(value, high));
}

static inline int sign_of(int64_t value)
{
    return (value > 0) - (value < 0);
}

// Returns the square root, rounded down, of a value that is not negative. The floating-point root
// is only a first guess, which the loops make exact.
static inline int64_t fixed_sqrt(int64_t value)
{
    uint64_t root = (uint64_t)(int64_t)sqrt((double)value);
    // Below this, a double holds the value exactly, and its root never rounds up to a whole number.
    if (value < INT64_C(1) << 52) {
        return (int64_t)root;
    }
    while (root * root > (uint64_t)value) {
        root--;
    }
    while ((root + 1) * (root + 1) <= (uint64_t)value) {
        root++;
    }
    return (int64_t)root;
}

// Returns the quotient rounded to the nearest integer, with halves rounded up.
int64_t fixed_divide(int128 numerator, int128 denominator);

// Both take thousandths of a degree and are exact at right angles.
int32_t fixed_sin(int32_t angle_mdeg);
int32_t fixed_cos(int32_t angle_mdeg);
