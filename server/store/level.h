// A world's description as bytes, so that a recording needs neither its files nor an importer.
#pragma once

#include "sim/state/codec.h"
#include "world/world.h"

// Appends. Equal worlds give equal bytes. Returns false if the world exceeds what can be stored.
bool level_encode(const struct world *world, byte_array *out);
// Returns NULL if the bytes are no level.
struct world *level_decode(struct bytes bytes);

// Words the first difference between two worlds that do not give equal bytes.
void level_describe_change(const struct world *before, const struct world *after,
                           struct error *change);
