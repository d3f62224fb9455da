// Serializes a level, so that a recording needs neither the level's files nor an importer.
#pragma once

#include "sim/state/codec.h"
#include "world/world.h"

// The kinds of ground in the encoding.
enum level_ground_kind {
    LEVEL_POLYGON,
    LEVEL_GRID,
    // Only version 1 of the format has this kind. See voxel_mesh.h.
    LEVEL_VOXEL_MESH,
    LEVEL_MESH,
};

// Appends the level to `out`. Equal levels give equal bytes. Returns false if it cannot be stored.
bool level_encode(const struct world *world, byte_array *out);
// Returns NULL if the bytes are not a valid level.
struct world *level_decode(struct bytes bytes);

// Describes the first difference between two levels whose encodings differ.
void level_describe_change(const struct world *before, const struct world *after,
                           struct error *change);
