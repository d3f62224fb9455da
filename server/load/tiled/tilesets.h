// What a map draws on: its tilesets and its templates, each file read once.
#pragma once

#include "load/tiled/figure.h"
#include "load/tiled/marks.h"

struct tile {
    uint32_t id;
    // With what its tileset gives every tile.
    struct marks marks;
    struct spot size;
    // Its collision shapes, in its own pixels.
    figure_array figures;
};

struct tileset {
    // Stands for each tile that the set says nothing about.
    struct tile plain;
    // How many tiles it says that it has, or 0.
    int64_t tile_count;
    // By rising id.
    ARRAY(struct tile) tiles;
    // Where its tiles are drawn, from where they are put.
    struct spot offset;
    // The point of a tile object that its x and y give, from 0 to 1 across and down.
    struct spot anchor;
    // Its tiles are drawn at the size of the map's.
    bool fits_grid;
};

struct tileset_use {
    uint32_t first_gid;
    const struct tileset *tileset;
};

typedef ARRAY(struct tileset_use) tileset_uses;

struct template
{
    json_t *object;
    // Its gid counts in these, not in the map's.
    tileset_uses uses;
};

// Set `marker` and `mm_per_pixel`, and zero the rest.
struct library {
    struct marker *marker;
    double mm_per_pixel;
    // The map and all that it links to share this budget.
    struct json_budget budget;
    // The map's, by rising first gid.
    tileset_uses uses;
    ARRAY(struct tileset *) tilesets;
    // Both are keyed by path. The first borrows from `tilesets`, and the second owns its templates.
    struct hash_map linked_tilesets;
    struct hash_map templates;
};

bool library_read(struct library *library, const json_t *map);
void library_finish(struct library *library);

// `source` is as the map gives it. Returns NULL on an error.
const struct template *library_template(struct library *library, const char *source);

// Never NULL: a gid that no tileset covers is a plain tile.
const struct tile *tile_find(const tileset_uses *uses, uint32_t gid,
                             const struct tileset **tileset);

// Does the gid lie past the end of its tileset?
bool tile_is_stray(const tileset_uses *uses, uint32_t gid);

// Applies a gid's flips to a tile's pixels. `*size` becomes that of the flipped tile.
struct transform tile_flip(uint32_t gid, struct spot *size);
