// Turns a world file, or a level file that stands for one, into a validated world.
#pragma once

#include "world/world.h"

// Each returns NULL on an error, which names the file, the line or key, and the cause.
struct world *load_world(const char *path, struct error *error);

// Reads such a file that is already in memory. `path` names it in errors, and the files that it
// refers to are found relative to that.
struct world *load_world_text(const char *text, size_t length, const char *path,
                              struct error *error);
