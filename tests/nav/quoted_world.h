// Worlds written in a test, with single quotes for JSON's double ones.
#pragma once

#include "load/load.h"
#include "tests/support/test.h"

#include <string.h>

static inline struct world *quoted_world(const char *text)
{
    char *json = memory_copy_text(text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    struct error error;
    struct world *world = load_world_text(json, strlen(json), "test.json", &error);
    free(json);
    if (!world) {
        fail_msg("%s", error.text);
    }
    return world;
}
