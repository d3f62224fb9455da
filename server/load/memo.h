// What load_world_again keeps between loads of one world file, so that it reads each level file and
// each model's mesh only once.
#pragma once

#include "load/named_areas.h"
#include "shared/base/hash_map.h"

#include <jansson.h>

// A zeroed struct is an empty memo.
struct load_memo {
    // Every load returns this world. Its lists begin with what the ground's level files added.
    struct world *world;
    named_area_array named_areas;
    // These are the keys of the world file on which its ground depends.
    json_t *ground_keys;
    // The ground has been read, and added these things to the world.
    bool has_ground;
    size_t area_count;
    size_t model_count;
    size_t object_count;
    size_t warning_count;
    point3_array spawns;
    // Maps the keys that name a model's mesh, as JSON, to its shape.
    struct hash_map shapes;
};

// Leaves the memo empty, so that the next load reads every file.
void load_memo_finish(struct load_memo *memo);

// Prepares `memo->world` for a parsed world file. If that has the same ground as the last one, the
// world keeps its ground and loses all else. Otherwise it is a new world.
void load_memo_rewind(struct load_memo *memo, const json_t *document);
// Call this as soon as the ground has been read.
void load_memo_keep_ground(struct load_memo *memo);

// Returns where the shape of a model with a "mesh" is kept. It holds NULL or one reference.
void **load_memo_shape(struct load_memo *memo, const json_t *model);
