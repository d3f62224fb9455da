// Adds a Tiled map's solids, spawns and costs to the world. It takes shapes in the map's pixels.
//
// The map becomes one grid. A solid that covers whole cells blocks them; any other becomes a static
// object with its true outline.
#pragma once

#include "load/level.h"
#include "load/tiled/shapes.h"
#include "shared/base/hash_map.h"

// A spawn that was drawn as an area, with the map's cells in that area.
struct spawn_area {
    size_t spawn;
    struct bounds cells;
};

struct tiled_builder {
    const struct level_file *level;
    // `cell` is a cell's size in pixels. `first_cell` is the map cell at which the grid begins.
    struct tiled_point cell;
    struct point2 first_cell;
    struct world_grid *grid;
    // This has a flag for each cell. The grid holds only costs until builder_complete applies it.
    bool *blocked;
    // Maps the bytes of an outline to the index of its model.
    struct hash_map model_indices;
    struct hash_map taken_ids;
    ARRAY(struct spawn_area) spawn_areas;
    size_t point_count;
    // This counts the cells that shapes have visited. Its limit bounds the time that a map takes.
    int64_t visit_count;
    // This is true once a cell has been blocked or a static object added.
    bool has_solid;
    // This is true once a tile past the end of its tileset has been warned of.
    bool has_unknown_tile;
    // These are true once a cost has been warned of: as too large, and as perhaps a price.
    bool has_large_cost;
    bool has_doubtful_cost;
    // A second pass over the layers sets this, since the first added the dynamic objects.
    bool skips_dynamic;
};

// Adds the grid, all walkable. Call builder_finish whether or not it succeeds.
bool builder_init(struct tiled_builder *builder, const struct level_file *level,
                  struct tiled_point cell, struct point2 first_cell, struct point2 cell_count);
// Writes the blocked cells into the grid and moves spawns off them. Fails if none is walkable.
bool builder_complete(struct tiled_builder *builder);
void builder_finish(struct tiled_builder *builder);

// Each ignores a cell that is off the map.
void builder_block_cell(struct tiled_builder *builder, struct point2 cell);
bool builder_set_cell_cost(struct tiled_builder *builder, struct point2 cell, int32_t cost);

bool builder_add_solid(struct tiled_builder *builder, const tiled_shape_array *shapes);
// Adds a spawn at the shapes' centre or, if that is blocked, at the nearest free cell in them.
bool builder_add_spawn(struct tiled_builder *builder, const tiled_shape_array *shapes);
// Sets the cost of the cells whose centres the shapes cover.
bool builder_add_cost(struct tiled_builder *builder, const tiled_shape_array *shapes, int32_t cost);
