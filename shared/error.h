// What went wrong with outside input, in words for the person who supplied it.
#pragma once

#include <stdbool.h>

enum {
    ERROR_TEXT_SIZE = 1024
};

struct error {
    char text[ERROR_TEXT_SIZE];
};

// Both return false, so that a failing function can end with `return error_set(...)`.
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts a place in front of the cause: "town.json: objects[2]" + ": " + "no such model".
bool error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
