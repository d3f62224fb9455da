#include "shared/cli/output.h"

#include "shared/base/text.h"
#include "shared/cli/options.h"

#include <stdarg.h>

enum {
    // Every decimal of this many digits survives the trip through a double.
    EXACT_DIGITS = 15,
};

static void (*diversion)(enum output_level level, const char *message);

json_t *output_milli(int64_t milli)
{
    return milli % 1000 == 0 ? json_integer(milli / 1000) : json_real(milli_to_number(milli));
}

json_t *output_number(double number)
{
    return output_milli(llround(number * 1000));
}

json_t *output_point(struct point3 point)
{
    json_t *array = json_array();
    json_array_append_new(array, output_milli(point.x));
    if (point.y != POINT_TOPMOST) {
        json_array_append_new(array, output_milli(point.y));
    }
    json_array_append_new(array, output_milli(point.z));
    return array;
}

json_t *output_points(const struct point3 *points, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, output_point(points[i]));
    }
    return array;
}

json_t *output_path_event(struct output_path path)
{
    return json_pack("{ss sI sI ss sI so ss ss so* so}", "event", "path", "character",
                     (json_int_t)path.character, "seq", (json_int_t)path.seq, "reason", path.reason,
                     "start_ms", (json_int_t)path.start_ms, "speed", output_number(path.speed),
                     "status", path.status, "kind", path.kind, "yaw",
                     path.has_yaw ? output_number(path.yaw) : NULL, "points", path.points);
}

void output_line(json_t *value)
{
    json_dumpf(value, stdout, JSON_REAL_PRECISION(EXACT_DIGITS));
    putchar('\n');
    fflush(stdout);
    json_decref(value);
}

struct point_text point_text(struct point3 point)
{
    struct point_text result;
    double x = milli_to_number(point.x);
    double z = milli_to_number(point.z);
    if (point.y == POINT_TOPMOST) {
        snprintf(result.text, sizeof result.text, "%.10g,%.10g", x, z);
    } else {
        snprintf(result.text, sizeof result.text, "%.10g,%.10g,%.10g", x, milli_to_number(point.y),
                 z);
    }
    return result;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void output_plain(FILE *stream, const char *text)
{
    for (; *text; text++) {
        size_t length = text_control_length(text);
        if (length > 0) {
            text += length - 1;
            fprintf(stream, "\\u%04x", (unsigned char)*text);
        } else {
            fputc(*text, stream);
        }
    }
}

void output_divert(void (*take)(enum output_level level, const char *message))
{
    diversion = take;
}

bool output_is_diverted(void)
{
    return diversion != NULL;
}

__attribute__((format(printf, 3, 0))) static void
report(enum output_level level, const char *command, const char *format, va_list arguments)
{
    char message[2 * ERROR_TEXT_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    if (diversion) {
        diversion(level, message);
        return;
    }
    fprintf(stderr, "%s: %s", command, level == OUTPUT_WARNING ? "warning: " : "");
    output_plain(stderr, message);
    fputc('\n', stderr);
}

void output_log(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(OUTPUT_ERROR, command, format, arguments);
    va_end(arguments);
}

void output_warn(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(OUTPUT_WARNING, command, format, arguments);
    va_end(arguments);
}

void output_progress(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(OUTPUT_PROGRESS, command, format, arguments);
    va_end(arguments);
}

int output_failure(const char *command, const struct error *error)
{
    output_log(command, "%s", error->text);
    return CLI_EXIT_ERROR;
}
