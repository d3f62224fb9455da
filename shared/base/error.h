// An error message about outside input, worded for the person who supplied that input.
#pragma once

#include <stdbool.h>

// On Windows, gcc's "printf" format lacks %zu, although mingw-w64's own printf has it.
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

// Puts a place and ": " in front of the message, as in "town.json: objects[2]: no such model".
bool error_prefix(struct error *error, const char *format, ...) ERROR_FORMAT;
