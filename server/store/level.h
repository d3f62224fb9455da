// Serializes a level, so that a recording needs neither the level's files nor an importer.
#pragma once

#include "sim/state/codec.h"
#include "sim/state/level_kinds.h"
#include "world/world.h"

// Appends the level to `out`. Equal levels give equal bytes. Returns false if it cannot be stored.
bool level_encode(const struct world *world, byte_array *out);
// Returns NULL if the bytes are not a valid level.
struct world *level_decode(struct bytes bytes);

// Describes the first difference between two levels whose encodings differ.
void level_describe_change(const struct world *before, const struct world *after,
                           struct error *change);
