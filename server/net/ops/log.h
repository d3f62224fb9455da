// The server's log: one line an entry on standard error, as text or as JSON.
//
// Logging never delays the loop. Entries beyond LOG_LINES_PER_S, and those that standard error has
// no room for, are left out, and the next one that is written says how many.
#pragma once

#include <stdbool.h>

enum log_level {
    LOG_OFF,
    LOG_ERROR,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG,
};

enum {
    // The limit applies to each level separately, so that debug lines cannot crowd out an error.
    LOG_LINES_PER_S = 200,
};

// Indexed by level, and ends with NULL.
extern const char *const LOG_LEVEL_NAMES[];

// Configures the log of the whole process, which is off until then. Log from one thread only.
void log_configure(enum log_level level, bool json);

// The text may hold anything that a user sent, since control characters are replaced.
void log_write(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Writes an entry as JSON whatever the configured level, and may block on standard error. Use it
// only before the loop starts or after it ends.
void log_write_blocking(enum log_level level, const char *text);
