// Where a Tiled map's tiles and pixels lie on the ground, for each orientation.
//
// Screen pixels are those in which Tiled draws. Plan pixels are the same ground seen from straight
// above, with x along Wend's X and y along its Z. The two differ only in isometric and staggered
// maps, whose diamonds become the squares of a grid. Both start at the top corner of tile 0, 0
// there, except that a staggered map's screen pixels start at the corner of its picture.
#pragma once

#include "load/tiled/shapes.h"
#include "shared/geometry/geometry.h"

enum tiled_orientation {
    ORIENTATION_ORTHOGONAL,
    ORIENTATION_ISOMETRIC,
    ORIENTATION_STAGGERED,
    ORIENTATION_HEXAGONAL,
};

struct tiled_layout {
    enum tiled_orientation orientation;
    // This is the size of the rectangle round a tile, in screen pixels.
    struct tiled_point tile;
    // In a staggered or hexagonal map, every other column or else row is moved by one step. Its
    // tiles lie two steps apart, and it lies one step from the next.
    struct tiled_point step;
    bool staggers_columns;
    bool staggers_even;
    // This many plan pixels make the level's `cell`, along each axis.
    struct tiled_point cell;
    // The middles of neighbouring tiles lie this many times the level's `cell` apart.
    int32_t cells_apart;
    // The first takes an object's own coordinates to screen pixels, and the second those to plan
    // pixels.
    struct tiled_transform object_to_screen;
    struct tiled_transform screen_to_plan;
    // The plan's origin lies here in Tiled's picture of the map.
    struct tiled_point picture_origin;
};

// Unless the world file gave the cell, hexagons lie several cells apart.
bool layout_read(const json_t *map, int32_t cell_mm, bool is_cell_given,
                 struct tiled_layout *layout, struct error *error);

// Do two maps have the same scale and axes?
bool layouts_agree(const struct tiled_layout *a, const struct tiled_layout *b);

// Returns the transform from the coordinates of an isometric grid to screen pixels.
struct tiled_transform isometric_projection(struct tiled_point tile);

// Is this column or row one of those that are moved?
bool layout_is_staggered(const struct tiled_layout *layout, int32_t index);

// Returns the top left corner of the rectangle round a tile, in screen pixels.
struct tiled_point layout_tile_corner(const struct tiled_layout *layout, struct point2 tile);
// Appends a tile's outline, in screen pixels from that corner.
void layout_add_outline(const struct tiled_layout *layout, tiled_shape_array *shapes);

// A cell has the number of its tile, except in a staggered map, where it is a square of the plan.
struct point2 layout_cell_of(const struct tiled_layout *layout, struct point2 tile);
// Returns the cells that hold a rectangle of tiles.
struct bounds layout_cells_of(const struct tiled_layout *layout, struct bounds tiles);

// These two convert between a cell and plan pixels. A cell that is far off the map is clamped.
struct tiled_point layout_cell_centre(const struct tiled_layout *layout, struct point2 cell);
struct point2 layout_cell_at(const struct tiled_layout *layout, struct tiled_point pixel);
