// A map's layers, and what each puts into the world.
#pragma once

#include "load/tiled/builder.h"
#include "load/tiled/tilesets.h"

// A tile or object layer, with what the groups round it add.
struct layer {
    const json_t *node;
    struct marks marks;
    // In pixels.
    struct spot offset;
    bool is_infinite;
};

typedef ARRAY(struct layer) layer_array;

// Appends the corners of the box of cells that hold a tile, for each chunk that has one.
// `*tile_count` runs over all the calls for a map, and has a limit.
bool tile_layer_measure(const struct level *level, const struct layer *layer, struct spot cell,
                        point2_array *painted, int64_t *tile_count);

bool tile_layer_build(struct builder *builder, const struct library *library,
                      const struct layer *layer, int64_t *tile_count);

// With no builder, it only counts the dynamic objects' names into `name_counts`, a JSON object.
// Count every layer before building any: a name that is used once becomes its object's id.
bool object_layer_build(struct builder *builder, struct library *library, const struct layer *layer,
                        struct hash_map *name_counts);
