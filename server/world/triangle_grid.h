// Finds the triangles that may touch a point or an area, through a grid of square tiles.
#pragma once

#include "shared/base/indices.h"
#include "shared/geometry/geometry.h"

// The lists of the tiles of one or more grids. A zeroed struct is empty.
struct tile_lists {
    // Tile t has the items from starts[t] up to starts[t + 1].
    index_array starts;
    index_array items;
};

struct triangle_grid {
    struct bounds bounds;
    // A tile's side is 2 to this power, in millimetres.
    int32_t shift;
    int32_t columns;
    int32_t rows;
    // The grid's tiles are consecutive in its lists, a row at a time.
    uint32_t first_tile;
};

struct grid_triangle {
    struct point2 corners[3];
    uint32_t item;
};

struct grid_request {
    struct bounds bounds;
    const struct grid_triangle *triangles;
    size_t count;
    // The tiles are as small as this much memory allows. Only long or stacked triangles take more.
    size_t bytes;
};

// Makes a grid, and appends its tiles to `lists`.
struct triangle_grid triangle_grid_add(struct tile_lists *lists, struct grid_request request);
void tile_lists_finish(struct tile_lists *lists);

// Beyond the bounds, these two return the nearest column or row.
static inline int32_t triangle_grid_column(const struct triangle_grid *grid, int64_t x)
{
    return (int32_t)min_i64(max_i64(0, x - grid->bounds.min.x) >> grid->shift, grid->columns - 1);
}

static inline int32_t triangle_grid_row(const struct triangle_grid *grid, int64_t z)
{
    return (int32_t)min_i64(max_i64(0, z - grid->bounds.min.z) >> grid->shift, grid->rows - 1);
}

static inline size_t triangle_grid_tile(const struct triangle_grid *grid, int32_t column,
                                        int32_t row)
{
    return grid->first_tile + (size_t)row * (size_t)grid->columns + (size_t)column;
}

static inline size_t triangle_grid_tile_at(const struct triangle_grid *grid, struct point2 point)
{
    return triangle_grid_tile(grid, triangle_grid_column(grid, point.x),
                              triangle_grid_row(grid, point.z));
}
