// Generated grids of 1 m cells. One seed gives one map.
#pragma once

#include "world/costs.h"

enum map_style {
    // Districts of rooms, open ground and swamp, with a few roads. Its corners are joined.
    MAP_LANDSCAPE,
    // Overlapping rectangles of wall and of several costs.
    MAP_PATCHES,
    // Every cell drawn by itself: a fifth are walls, and the rest cost from 1 to 9.
    MAP_NOISE,
    // No costs, and so many single walls that the ground falls apart.
    MAP_RUBBLE,
    // Corridors one cell wide, with one way between any two places.
    MAP_MAZE,
    MAP_STYLE_COUNT,
};

const char *map_style_name(enum map_style style);

// A world whose only ground is the map.
struct world *map_world(enum map_style style, int32_t columns, int32_t rows, uint64_t seed);

// A world from rows of equal length, ended by NULL: '#' is a wall, '.' costs 1 and a digit its
// value.
struct world *map_world_drawn(const char *const *rows);

static inline struct world_grid *map_of(const struct world *world)
{
    return &world->ground.items[0].grid;
}

// Whatever lies off the map is left out.
void map_paint(struct world_grid *grid, int32_t column, int32_t row, int32_t width, int32_t height,
               int32_t cost);

// 0 for a wall, and off the map.
int32_t map_cost(const struct world_grid *grid, int64_t column, int64_t row);
