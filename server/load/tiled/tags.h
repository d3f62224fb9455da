// Reads tags: the names, classes and properties by which a map's author says what is solid, what is
// dynamic, where characters spawn and what a cell costs.
#pragma once

#include "load/level.h"
#include "load/tiled/document.h"
#include "shared/base/hash_map.h"

enum tag_state {
    TAG_UNSET,
    TAG_YES,
    TAG_NO,
};

enum {
    COST_UNSET = -1,
};

// The tags of one layer, tileset, tile or object.
struct tiled_tags {
    enum tag_state solid;
    enum tag_state dynamic;
    bool spawn;
    // The cost is in thousandths, or is COST_UNSET.
    int32_t cost;
};

enum tagged_kind {
    TAGGED_LAYER,
    TAGGED_TILESET,
    TAGGED_TILE,
    TAGGED_OBJECT,
};

// To start reading tags, set `level` and zero the other fields.
struct tag_reader {
    const struct level_file *level;
    // Bit i is set once something in the map has matched the level's collision name i.
    uint64_t matched;
    // If this is true, layers with names such as "walls" count as solid.
    bool guesses;
    // This is the name of the first such layer, or NULL. It is borrowed from the document.
    const char *guessed_layer;
};

bool tags_read(struct tag_reader *tag_reader, const json_t *node, enum tagged_kind kind,
               struct tiled_tags *tags);

// Returns the tags of `inner`, with those of `outer` wherever `inner` leaves one unset.
struct tiled_tags tags_inherit(struct tiled_tags outer, struct tiled_tags inner);

// Returns true if a tileset's collision shapes make its tiles solid where no tag says otherwise.
bool tags_take_tile_shapes(struct tag_reader *tag_reader, const json_t *tileset);

// Fails, suggesting a layer's name, if one of the level's collision names matched nothing.
bool tags_check_names(const struct tag_reader *tag_reader, const struct hash_map *layer_names);
