// Reads tags: the names, classes and properties by which a map's author says what is solid, what is
// dynamic, where characters spawn and what a cell costs.
#pragma once

#include "load/tiled/project.h"

enum {
    COST_UNSET = -1,
    // A number that is too large for terrain may still be the price of a tile or an object.
    COST_TOO_LARGE = -2,
};

// The state is TAG_NO for a value that is no number in range.
struct number_tag {
    enum tag_state state;
    uint32_t number;
};

// The tags of one layer, tileset, tile or object.
struct tiled_tags {
    enum tag_state solid;
    enum tag_state dynamic;
    enum tag_state sensor;
    struct number_tag lock;
    struct number_tag layer;
    bool spawn;
    // The cost is in thousandths, or is COST_UNSET or COST_TOO_LARGE.
    int32_t cost;
    bool cost_is_default;
    // This is true for an item, or a layer of items. An item's "cost" is its price.
    bool is_item;
    // This is true if a name or a class says that the cost is that of terrain.
    bool is_terrain;
};

// What the tags of a layer, tileset, tile or object are read from.
struct tag_source {
    enum type_use kind;
    const char *name;
    const char *class;
    struct tiled_marks marks;
    // This is true if a layer or a tile has already shown it to be an item.
    bool is_item;
};

// To start reading tags, set `level` and `project`, and zero the other fields.
struct tag_reader {
    const struct level_file *level;
    struct tiled_project project;
    // Bit i is set once something in the map has matched the level's collision name i.
    uint64_t matched;
    // If this is true, layers with names such as "walls" count as solid.
    bool guesses;
    // This is the name of the first such layer, or NULL. It is borrowed from the document.
    const char *guessed_layer;
};

// Does a name have one of the words, and no word such as "no" or "without"?
bool name_has_word(const char *name, const char *const *words);

// Returns a node's name and class, with no marks.
struct tag_source tag_source_of(const json_t *node, enum type_use kind);
bool tags_from(struct tag_reader *tag_reader, const struct tag_source *source,
               struct tiled_tags *tags);
// Reads the tags of a node that inherits properties only from its class.
bool tags_read(struct tag_reader *tag_reader, const json_t *node, enum type_use kind,
               struct tiled_tags *tags);

// Returns the tags of `inner`, with those of `outer` wherever `inner` leaves one unset. A cost
// inside an item, or a layer of items, is dropped.
struct tiled_tags tags_inherit(struct tiled_tags outer, struct tiled_tags inner);

// Returns true if a tileset's collision shapes make its tiles solid where no tag says otherwise.
bool tags_take_tile_shapes(struct tag_reader *tag_reader, const json_t *tileset);
