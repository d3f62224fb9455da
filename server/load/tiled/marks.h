// How a map's author says what is solid, what moves, where characters appear and what is slow.
#pragma once

#include "load/level.h"
#include "load/tiled/document.h"
#include "shared/base/hash_map.h"

enum verdict {
    VERDICT_NONE,
    VERDICT_YES,
    VERDICT_NO,
};

enum {
    COST_UNSET = -1,
};

// What a layer, a tile or an object says of itself.
struct marks {
    enum verdict solid;
    enum verdict dynamic;
    bool spawn;
    // In thousandths, or COST_UNSET.
    int32_t cost;
};

enum marked_kind {
    MARKED_LAYER,
    MARKED_TILESET,
    MARKED_TILE,
    MARKED_OBJECT,
};

// Set `level` and zero the rest.
struct marker {
    const struct level *level;
    // A bit for each of the level's collision names that something has answered to.
    uint64_t matched;
    // Whether layers with names such as "walls" count as solid.
    bool guesses;
    // The first layer that guessing would take, or NULL. Borrowed from the document.
    const char *guessed_layer;
};

bool marks_read(struct marker *marker, const json_t *node, enum marked_kind kind,
                struct marks *marks);

// The inner thing's word holds wherever it has one.
struct marks marks_inherit(struct marks outer, struct marks inner);

// Do the shapes on a tileset's tiles count, where nothing else marks those tiles?
bool marks_take_tile_shapes(struct marker *marker, const json_t *tileset);

// Fails if one of the level's collision names fits nothing in the map. `layer_names` is a JSON
// object whose keys are suggested.
bool marks_check_names(const struct marker *marker, const struct hash_map *layer_names);
