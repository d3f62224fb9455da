// Puts what a Tiled map marks into the world. It takes figures in the map's pixels.
//
// The map becomes one grid. A solid that covers whole cells blocks them; any other becomes a static
// object with its true outline.
#pragma once

#include "load/level.h"
#include "load/tiled/figure.h"
#include "shared/base/hash_map.h"

// A spawn that stands for an area, and the map's cells in that area.
struct spawn_area {
    size_t spawn;
    struct bounds cells;
};

struct builder {
    const struct level *level;
    // The size of a cell in pixels, and the grid's first cell among the map's.
    struct spot cell;
    struct point2 first_cell;
    struct world_grid *grid;
    // Whether a cell is blocked. The grid holds only costs until builder_settle.
    bool *blocked;
    // Maps the bytes of an outline to the index of its model.
    struct hash_map model_indices;
    struct hash_map taken_ids;
    ARRAY(struct spawn_area) spawn_areas;
    size_t point_count;
    // Cells that solids and costs have visited, which bounds the time that a map can take.
    int64_t visit_count;
    // Has a cell been blocked, or a static object added?
    bool has_solid;
    // A tile that no tileset has gets one warning.
    bool has_stray_tile;
    // For a second pass over the layers, which finds the dynamic objects there already.
    bool skips_dynamic;
};

// Adds the grid, all walkable. Call builder_finish whether or not it succeeds.
bool builder_init(struct builder *builder, const struct level *level, struct spot cell,
                  struct point2 first_cell, struct point2 cell_count);
// Blocks the cells. Fails if none is left to walk on.
bool builder_settle(struct builder *builder);
void builder_finish(struct builder *builder);

// Each ignores a cell that is off the map.
void builder_block_cell(struct builder *builder, struct point2 cell);
bool builder_price_cell(struct builder *builder, struct point2 cell, int32_t cost);

bool builder_add_solid(struct builder *builder, const figure_array *figures);
// In the figures' middle or, if that ends up blocked, in the nearest free cell of their extent.
bool builder_add_spawn(struct builder *builder, const figure_array *figures);
// Prices the cells whose centres the figures cover.
bool builder_add_cost(struct builder *builder, const figure_array *figures, int32_t cost);
