// Rewrites a level of an LDtk project as an orthogonal Tiled map, so that one set of rules says
// what is solid, dynamic, a sensor or a spawn. An IntGrid layer becomes a tile layer, with a tile
// for each value. An entity becomes a rectangle, with a property for each field and tag.
#pragma once

#include "load/level.h"
#include "shared/base/hash_map.h"
#include "shared/cli/field.h"

enum {
    LDTK_PIXEL_LIMIT = 1 << 30,
    LDTK_GRID_LIMIT = 1 << 16,
};

struct ldtk_project {
    const struct level_file *level;
    // Maps the uid of each layer to its definition.
    struct hash_map definitions;
    // A cell is this many pixels wide. That divides the grid of every IntGrid layer.
    int32_t cell;
};

// Returns NULL on an error.
json_t *ldtk_level_to_map(const struct ldtk_project *project, struct field level);
