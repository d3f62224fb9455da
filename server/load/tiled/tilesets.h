// Loads the assets that a Tiled map uses: its tilesets and templates. Each file is read once.
#pragma once

#include "load/tiled/layout.h"
#include "load/tiled/tags.h"

struct tile {
    uint32_t id;
    // The tags include those that the tile inherits from its tileset.
    struct tiled_tags tags;
    // A tile object with a class of its own takes these tags, which lack the defaults of the
    // tile's class. `marks` tells which properties the tile sets itself, and has no `cost` value.
    struct tiled_tags tags_without_defaults;
    struct tiled_marks marks;
    struct tiled_point size;
    // These are the tile's collision shapes, in its own pixels.
    tiled_shape_array shapes;
    // These are the ones that "collision" selects, which block even if the tile is not solid.
    tiled_shape_array selected_shapes;
};

struct tileset {
    // This stands in for every tile that the tileset does not list.
    struct tile plain;
    // This is the number of tiles that the tileset declares, or 0.
    int64_t tile_count;
    // The listed tiles are sorted by id.
    ARRAY(struct tile) tiles;
    // Tiles are drawn this many pixels from where they are placed.
    struct tiled_point offset;
    // A tile object's x and y give this point of it, measured from 0 to 1 across and down.
    struct tiled_point anchor;
    // The tiles' shapes are drawn on an isometric grid of this size, unless it is 0.
    struct tiled_point isometric_grid;
    // If this is true, tiles are scaled to the size of the map's cells.
    bool fits_grid;
    // If this is true, a scaled tile keeps its proportions and is centred.
    bool keeps_aspect;
};

struct tileset_ref {
    uint32_t first_gid;
    const struct tileset *tileset;
};

typedef ARRAY(struct tileset_ref) tileset_refs;

struct tiled_template {
    json_t *object;
    struct tiled_marks marks;
    // The object's gid refers to these tilesets, not to the map's.
    tileset_refs refs;
};

// Before assets_read, set `tag_reader`, `layout` and `mm_per_pixel`, and zero the other fields.
struct tiled_assets {
    struct tag_reader *tag_reader;
    const struct tiled_layout *layout;
    double mm_per_pixel;
    // The map and all that it links to share this budget.
    struct json_budget budget;
    // These are the map's own tilesets, sorted by their first gids.
    tileset_refs refs;
    ARRAY(struct tileset *) tilesets;
    // Both are keyed by a file's identity, since many paths may lead to it. The first borrows from
    // `tilesets`, and the second owns its templates.
    struct hash_map linked_tilesets;
    struct hash_map templates;
};

bool assets_read(struct tiled_assets *assets, const json_t *map);
void assets_finish(struct tiled_assets *assets);

// Returns the template at `source`, which is relative to the map, or NULL on an error.
const struct tiled_template *assets_template(struct tiled_assets *assets, const char *source);

// Returns a gid's tile and sets its tileset. A gid that no tileset covers gives a plain tile.
const struct tile *tile_find(const tileset_refs *refs, uint32_t gid,
                             const struct tileset **tileset);

// Returns true if the gid lies past the end of its tileset.
bool tile_is_unknown(const tileset_refs *refs, uint32_t gid);

// How a tile is drawn in a box.
struct tile_fit {
    // This flips and scales the tile's pixels, and `size` is what it makes of the whole tile.
    struct tiled_transform transform;
    struct tiled_point size;
    // Tiled scales the tileset's offset by this too, but neither flips nor turns the offset.
    struct tiled_point scale;
    // The result's top left corner lies this far from that of the box, before the offset.
    struct tiled_point margin;
};

// Returns `size`, with its sides swapped if the gid is flipped diagonally.
struct tiled_point tile_turn_size(uint32_t gid, struct tiled_point size);
struct tile_fit tile_fit_box(const struct tileset *tileset, const struct tile *tile, uint32_t gid,
                             struct tiled_point box);
