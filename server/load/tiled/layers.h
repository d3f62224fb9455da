// Adds the contents of a Tiled map's tile layers and object layers to the world.
#pragma once

#include "load/tiled/builder.h"
#include "load/tiled/tilesets.h"

// A tile or object layer. Its tags and offset include those of the groups that contain it.
struct tiled_layer {
    const json_t *node;
    struct tiled_tags tags;
    // The offset is in screen pixels.
    struct tiled_point offset;
    bool is_infinite;
};

typedef ARRAY(struct tiled_layer) layer_array;

// For each chunk that has tiles, appends to `painted` two corners of the box of cells that hold
// them. `*tile_count` accumulates over all the calls for a map, and is checked against a limit.
bool tile_layer_measure(const struct level_file *level, const struct tiled_layer *layer,
                        const struct tiled_layout *layout, point2_array *painted,
                        int64_t *tile_count);

bool tile_layer_build(struct tiled_builder *builder, const struct tiled_assets *assets,
                      const struct tiled_layer *layer, int64_t *tile_count);

// If `builder` is NULL, this only counts the names of dynamic objects in `name_counts`. Count every
// layer before building any, since a name that is used only once becomes its object's id.
bool object_layer_build(struct tiled_builder *builder, struct tiled_assets *assets,
                        const struct tiled_layer *layer, struct hash_map *name_counts);
