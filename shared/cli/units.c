#include "shared/cli/units.h"

#include "shared/geometry/cost.h"
#include "shared/motion/motion.h"

#include <string.h>

bool milli_from_number(double number, int32_t min_milli, int32_t max_milli, int32_t *milli,
                       struct error *error)
{
    double rounded = round(number * 1000);
    if (!(rounded >= min_milli && rounded <= max_milli)) {
        return error_set(error, "must be from %.15g to %.15g, not %.15g",
                         milli_to_number(min_milli), milli_to_number(max_milli), number);
    }
    *milli = (int32_t)rounded;
    return true;
}

bool integer_from_number(double number, int32_t min, int32_t max, int32_t *value,
                         struct error *error)
{
    if (number != floor(number) || number < min || number > max) {
        return error_set(error, "must be a whole number from %d to %d, not %.15g", min, max,
                         number);
    }
    *value = (int32_t)number;
    return true;
}

bool cost_from_number(double number, int32_t *cost, struct error *error)
{
    return milli_from_number(number, 0, COST_LIMIT, cost, error) &&
           (*cost > 0 || number == 0 || error_set(error, "must be at least 0.001, or 0 to block"));
}

int32_t yaw_from_degrees(double degrees)
{
    int32_t yaw_mdeg = (int32_t)round(fmod(degrees, 360) * 1000);
    return (yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG;
}

// Moves `*text` past a number and the spaces round it. strtod alone would take "nan" and "0x1p3".
static bool take_number(const char **text, double *number)
{
    const char *start = *text + strspn(*text, " ");
    size_t length = strspn(start, "0123456789+-.eE");
    char *end = NULL;
    *number = strtod(start, &end);
    *text = end + strspn(end, " ");
    return length > 0 && end == start + length && isfinite(*number);
}

bool number_parse(const char *text, double *number, struct error *error)
{
    const char *rest = text;
    if (!take_number(&rest, number) || *rest != '\0') {
        return error_set(error, "expected a number such as 2 or 0.4, not \"%.100s\"%s", text,
                         *rest == ',' ? "; write decimals with a point" : "");
    }
    return true;
}

bool integer_parse(const char *text, int32_t min, int32_t max, int32_t *value, struct error *error)
{
    double number = 0;
    if (!number_parse(text, &number, error)) {
        return error_set(error, "expected a whole number, not \"%s\"", text);
    }
    return integer_from_number(number, min, max, value, error);
}

// Returns how many numbers the text lists, or 0 if it is anything else.
static size_t take_coordinates(const char *text, double numbers[3])
{
    bool bracketed = *text == '[';
    for (size_t count = 1; count <= 3; count++) {
        if (count > 1 || bracketed) {
            text++;
        }
        if (!take_number(&text, &numbers[count - 1])) {
            return 0;
        }
        if (*text != ',') {
            return strcmp(text, bracketed ? "]" : "") == 0 ? count : 0;
        }
    }
    return 0;
}

bool point_parse(const char *text, struct point3 *point, struct error *error)
{
    double numbers[3];
    size_t count = take_coordinates(text, numbers);
    if (count < 2) {
        return error_set(error, "expected a point x,y,z or x,z in metres, not \"%s\"", text);
    }
    int32_t mm[3];
    for (size_t i = 0; i < count; i++) {
        if (!milli_from_number(numbers[i], -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, &mm[i],
                               error)) {
            return false;
        }
    }
    *point = (struct point3){mm[0], count == 3 ? mm[1] : POINT_TOPMOST, mm[count - 1]};
    return true;
}

bool duration_parse(const char *text, int64_t *duration_ms, struct error *error)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
    const char *unit = text;
    double number = 0;
    bool taken = take_number(&unit, &number);
    for (size_t i = 0; taken && i < COUNT_OF(units); i++) {
        double rounded = round(number * units[i].ms);
        if (strcmp(unit, units[i].name) == 0 && number >= 0 &&
            rounded <= (double)MOTION_TIME_LIMIT_MS) {
            *duration_ms = (int64_t)rounded;
            return true;
        }
    }
    return error_set(error, "expected a time such as 90, 90s, 15m, 12h or 7d, not \"%s\"", text);
}
