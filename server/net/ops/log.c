#include "net/ops/log.h"

#include "shared/base/memory.h"
#include "shared/base/text.h"
#include "shared/base/time_units.h"

#include <jansson.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    // Even when escaped, a line fits the 4,096 bytes that a pipe with any room takes at once.
    TEXT_SIZE = 512,
    STAMP_SIZE = 64,
};

const char *const LOG_LEVEL_NAMES[] = {"off", "error", "warn", "info", "debug", NULL};

static struct {
    enum log_level level;
    bool json;
    time_t second;
    int lines_this_second[LOG_DEBUG + 1];
    long long left_out;
} logger;

void log_configure(enum log_level level, bool json)
{
    logger.level = level;
    logger.json = json;
}

static bool has_room(enum log_level level, time_t second)
{
    if (second != logger.second) {
        logger.second = second;
        memset(logger.lines_this_second, 0, sizeof logger.lines_this_second);
    }
    struct pollfd out = {.fd = STDERR_FILENO, .events = POLLOUT};
    return logger.lines_this_second[level]++ < LOG_LINES_PER_S && poll(&out, 1, 0) > 0;
}

static void write_stamp(char *stamp, struct timespec now)
{
    struct tm parts;
    gmtime_r(&now.tv_sec, &parts);
    size_t length = strftime(stamp, STAMP_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(stamp + length, STAMP_SIZE - length, ".%03dZ", (int)(now.tv_nsec / NS_PER_MS));
}

static void print_json(const char *stamp, enum log_level level, const char *text)
{
    json_t *entry =
        json_pack("{ss ss ss}", "time", stamp, "level", LOG_LEVEL_NAMES[level], "message", text);
    if (logger.left_out > 0) {
        json_object_set_new(entry, "left_out", json_integer(logger.left_out));
    }
    char *line = json_dumps(entry, JSON_COMPACT);
    if (line) {
        fprintf(stderr, "%s\n", line);
    }
    free(line);
    json_decref(entry);
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level > logger.level) {
        return;
    }
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    if (!has_room(level, now.tv_sec)) {
        logger.left_out++;
        return;
    }
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_printable(text);
    char stamp[STAMP_SIZE];
    write_stamp(stamp, now);
    if (logger.json) {
        print_json(stamp, level, text);
    } else if (logger.left_out > 0) {
        fprintf(stderr, "%s %-5s %s (%lld earlier entries left out)\n", stamp,
                LOG_LEVEL_NAMES[level], text, logger.left_out);
    } else {
        fprintf(stderr, "%s %-5s %s\n", stamp, LOG_LEVEL_NAMES[level], text);
    }
    logger.left_out = 0;
}

void log_write_blocking(enum log_level level, const char *text)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    char stamp[STAMP_SIZE];
    write_stamp(stamp, now);
    char *printable = memory_copy_text(text);
    text_make_printable(printable);
    print_json(stamp, level, printable);
    logger.left_out = 0;
    free(printable);
}
