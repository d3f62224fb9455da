// A world's description as bytes, so that a recording needs neither its files nor an importer.
#pragma once

#include "sim/codec.h"
#include "world/world.h"

// Appends. Equal worlds give equal bytes. Returns false if the world exceeds what can be stored.
bool level_encode(const struct world *world, byte_array *out);
// Returns NULL if the bytes are no level.
struct world *level_decode(struct bytes bytes);

// A part of that.
void level_code_mesh(struct codec *codec, struct world_mesh *mesh);
