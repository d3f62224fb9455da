// Converts the metres, seconds and degrees that people write to the thousandths that Wend counts.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

// Rounds to the nearest thousandth, which must lie from `min_milli` to `max_milli`.
bool milli_from_number(double number, int32_t min_milli, int32_t max_milli, int32_t *milli,
                       struct error *error);

bool integer_from_number(double number, int32_t min, int32_t max, int32_t *value,
                         struct error *error);

// Converts a terrain cost to thousandths. It refuses a cost that would round to 0, which blocks.
bool cost_from_number(double number, int32_t *cost, struct error *error);
// Printing the result with "%.15g" gives back the digits that a person would write.
static inline double milli_to_number(int64_t milli)
{
    return (double)milli / 1000;
}

// Converts any finite angle to thousandths of a degree within one turn.
int32_t yaw_from_degrees(double degrees);

// Reads a finite decimal number that is the whole of `text`.
bool number_parse(const char *text, double *number, struct error *error);
bool integer_parse(const char *text, int32_t min, int32_t max, int32_t *value, struct error *error);

// Reads a length of time from 0 up: seconds, or a number that ends in s, m, h or d.
bool duration_parse(const char *text, int64_t *duration_ms, struct error *error);

// Reads "x,y,z" or "x,z" in metres. Brackets and spaces, as pasted from JSON, are allowed.
bool point_parse(const char *text, struct point3 *point, struct error *error);
