// Packs the contents of a tile without loss, as the varints that fill a MessagePack `bin`.
#pragma once

#include "proto/batch.h"
#include "shared/geometry/ground_tile.h"

// Appends to `out`.
void tile_pack(byte_array *out, const struct ground_tile *tile);

// Takes untrusted bytes, and fills an empty tile whose column and row are set.
bool tile_unpack(struct bytes bytes, struct ground_tile *tile, struct error *error);
