// What went wrong with outside input, in words for the person who supplied it.
#pragma once

#include <stdbool.h>

// To gcc on Windows, "printf" means an old one that has no %zu. mingw-w64 brings a standard one.
#if defined(__MINGW32__) && !defined(__clang__)
#define ERROR_FORMAT __attribute__((format(gnu_printf, 2, 3)))
#else
#define ERROR_FORMAT __attribute__((format(printf, 2, 3)))
#endif

enum {
    ERROR_TEXT_SIZE = 1024
};

struct error {
    char text[ERROR_TEXT_SIZE];
};

// Both return false, so that a failing function can end with `return error_set(...)`.
bool error_set(struct error *error, const char *format, ...) ERROR_FORMAT;

// Puts a place in front of the cause: "town.json: objects[2]" + ": " + "no such model".
bool error_prefix(struct error *error, const char *format, ...) ERROR_FORMAT;
