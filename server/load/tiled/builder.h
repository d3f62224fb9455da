// Adds a Tiled map's solids, spawns and costs to the world. It takes shapes in plan pixels.
//
// The map becomes one grid, or polygons if it is hexagonal. A solid that covers whole cells blocks
// them; any other becomes a static object with its true outline.
#pragma once

#include "load/tiled/group.h"

// A spawn that was drawn as an area, with the map's cells in that area.
struct spawn_area {
    size_t spawn;
    struct bounds cells;
};

struct tiled_builder {
    const struct level_file *level;
    const struct tiled_layout *layout;
    struct map_group *group;
    // This goes in front of the ids of objects. It is "" for a map that is in no world.
    const char *id_prefix;
    // These are the map's tiles, and the cell at which the grid begins.
    struct bounds tiles;
    struct point2 first_cell;
    // The grid is the world's, or `hexagons` for a hexagonal map.
    struct world_grid *grid;
    struct world_grid hexagons;
    // This has a flag for each cell. The grid holds only costs until builder_complete applies it.
    bool *blocked;
    // Maps the bytes of an outline to the index of its model.
    struct hash_map model_indices;
    ARRAY(struct spawn_area) spawn_areas;
    // This is true once a cell has been blocked or a static object added.
    bool has_solid;
    // This is true once a tile past the end of its tileset has been warned of.
    bool has_unknown_tile;
    // These are true once a cost has been warned of: as too large, and as perhaps a price.
    bool has_large_cost;
    bool has_doubtful_cost;
    // These are true after a warning of a lock or layer with no effect, and of a faulty named area.
    bool has_idle_mark;
    bool has_faulty_area;
    // A second pass over the layers sets this, since the first added the dynamic objects.
    bool skips_dynamic;
};

// Adds the grid, all walkable. Set the fields up to `tiles` first, and zero the rest. Call
// builder_finish whether or not this succeeds.
bool builder_init(struct tiled_builder *builder);
// Writes the blocked cells into the grid and moves spawns off them. If none is walkable, the map
// adds no ground.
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
