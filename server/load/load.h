// Turns a world file, or a level file that stands for one, into a validated world.
#pragma once

#include "baking/options.h"
#include "world/world.h"

struct load_request {
    // This names the file in errors, and the files that it refers to are found relative to it.
    const char *path;
    // The file is read from here, unless this is NULL.
    const char *text;
    size_t length;
    // These say how to find the ground of meshes, and may be NULL.
    const struct baking_options *baking;
};

// Returns NULL on an error, which names the file, the line or key, and the cause.
struct world *load_world_with(const struct load_request *request, struct error *error);

struct load_memo;

// Loads the text of a world file, which may not be a bare level, for a caller that loads many
// versions of it. Files that the memo has seen are not read again. The memo owns the result, which
// lasts until the memo's next use, even one that fails.
const struct world *load_world_again(const struct load_request *request, struct load_memo *memo,
                                     struct error *error);

static inline struct world *load_world(const char *path, struct error *error)
{
    return load_world_with(&(struct load_request){.path = path}, error);
}

static inline struct world *load_world_text(const char *text, size_t length, const char *path,
                                            struct error *error)
{
    return load_world_with(&(struct load_request){path, text ? text : "", length, NULL}, error);
}
