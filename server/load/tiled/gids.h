// Decodes a layer's global tile ids (gids) from each of Tiled's encodings: a list, CSV, or base64
// that is plain or compressed by zlib, gzip or zstd.
#pragma once

#include "load/tiled/document.h"

// A gid names a tile among all the map's tilesets, and its top bits flip it. 0 is no tile.
#define GID_FLIP_X 0x80000000U
#define GID_FLIP_Y 0x40000000U
// This flag swaps x and y, before the other flips apply.
#define GID_FLIP_DIAGONAL 0x20000000U
// In a hexagonal map, that flag turns a tile by 60 degrees instead, and this one by 120.
#define GID_TURN_HEXAGON 0x10000000U
#define GID_TILE_MASK 0x0FFFFFFFU

// Reads exactly `count` gids. Nothing is decompressed beyond that.
bool gids_decode(const json_t *layer, const json_t *data, uint32_t *gids, size_t count,
                 struct error *error);

// Reads one gid. It accepts a negative number, which some exporters write for a flipped tile.
bool gid_from_value(const json_t *value, uint32_t *gid, struct error *error);
