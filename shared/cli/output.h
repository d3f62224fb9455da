// What the programs print: JSON Lines for other programs, and text and logs for people.
#pragma once

#include "shared/cli/units.h"

#include <jansson.h>
#include <stdio.h>

// These return new JSON values, which suit json_pack's "o". Thousandths are printed as a person
// would write them: 7400 as 7.4, and 2000 as 2.
json_t *output_milli(int64_t milli);
// Rounds the number to the nearest thousandth.
json_t *output_number(double number);
// A point becomes [x, y, z] in metres, or [x, z] if its y is POINT_TOPMOST.
json_t *output_point(struct point3 point);
json_t *output_points(const struct point3 *points, size_t count);

// A character's path, as every command prints it and `wend replay --compare` reads it.
struct output_path {
    uint32_t character;
    uint32_t seq;
    const char *reason;
    int64_t start_ms;
    // The speed is in metres a second.
    double speed;
    const char *status;
    const char *kind;
    // The yaw is in degrees.
    bool has_yaw;
    double yaw;
    // output_path_event takes over this reference.
    json_t *points;
};

json_t *output_path_event(struct output_path path);

// Prints one line on standard output, flushes it, and releases `value`.
void output_line(json_t *value);

struct point_text {
    char text[64];
};

// Formats a point as the command line takes it, such as "7.4,0,3.6".
struct point_text point_text(struct point3 point);

// Returns "" for a count of 1, and "s" for any other.
const char *plural(uint64_t count);

// Prints text from outside with its control characters spelled out, so that it can neither forge a
// line nor drive the terminal.
void output_plain(FILE *stream, const char *text);

enum output_level {
    OUTPUT_ERROR,
    OUTPUT_WARNING,
    OUTPUT_PROGRESS,
};

// Each prints "command: message" as one plain line on standard error. A warning says that it is
// one.
void output_log(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));
void output_warn(const char *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void output_progress(const char *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Sends all later messages of those three to `take`, for a program that has its own log format.
void output_divert(void (*take)(enum output_level level, const char *message));
bool output_is_diverted(void);

// Logs the error and returns the exit status for one.
int output_failure(const char *command, const struct error *error);
