// The NAME=VALUE words on the command line of a benchmark's driver.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct settings {
    // The list ends with NULL.
    char **words;
    size_t used;
};

// Returns NULL if the setting is not given.
const char *settings_text(struct settings *settings, const char *name);
// Exits with a message if the value is not a number from `least` to a million.
double settings_number(struct settings *settings, const char *name, double usual, double least);
// Returns whether every word has been asked for.
bool settings_are_known(const struct settings *settings);
