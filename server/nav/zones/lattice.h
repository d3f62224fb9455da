// Clearance: where a character of some radius may stand on a grid.
//
// Walls are grown with square corners, so the character is a square of twice its radius. It needs
// a block of `span` x `span` open cells, where `span` is the least number of cells that is wider
// than it. A node is such a block, named by its first cell, and stands at the block's middle: a
// cell's centre if the span is odd, and a cell's corner if it is even. So the nodes join up
// exactly where the character can pass, even down a corridor two cells wide.
//
// Measured from `origin`, node i is free over [i * cell, (i + 1) * cell - excess] on each axis, and
// a blocked one forbids the open range (i * cell - excess, (i + 1) * cell).
#pragma once

#include "nav/zones/cells.h"

struct lattice {
    // The grid itself, which sets the costs.
    const struct cell_map *cells;
    const struct cost_table *prices;
    // A node has the kind of the cell that it stands on. With a span of 1 these are the cells.
    const struct cell_map *nodes;
    struct point2 grid_origin;
    int32_t cell_mm;
    int32_t span;
    // The grid's origin, moved in by the radius.
    struct point2 origin;
    // By how much the character is wider than `span - 1` cells.
    int32_t excess_mm;
};

static inline int32_t lattice_span(int32_t cell_mm, int32_t radius_mm)
{
    return 2 * radius_mm / cell_mm + 1;
}

// Works out the nodes that the cells in `changed` bear on, and returns where those lie.
struct cell_rect lattice_erode(struct cell_map *nodes, const struct cell_map *cells, int32_t span,
                               struct cell_rect changed);

// Does the same after all those cells were given one kind. Its time is proportional to the
// rectangle's perimeter.
struct cell_rect lattice_erode_painted(struct cell_map *nodes, const struct cell_map *cells,
                                       int32_t span, struct cell_rect painted);

static inline struct point2 lattice_point(const struct lattice *lattice, struct cell node)
{
    int32_t middle = lattice->span * lattice->cell_mm / 2;
    return (struct point2){lattice->grid_origin.x + node.column * lattice->cell_mm + middle,
                           lattice->grid_origin.z + node.row * lattice->cell_mm + middle};
}

// About what it costs to follow a line over the cells, in a budget's ticks.
static inline int64_t lattice_line_ticks(const struct lattice *lattice, struct point2 from,
                                         struct point2 to)
{
    struct point2 line = point2_sub(to, from);
    return 1 + (abs(line.x) / 8 + abs(line.z)) / lattice->cell_mm / 32;
}

// Rounds towards minus infinity. The divisor is positive.
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

// The nodes, on the map or off it, whose forbidden squares hold or touch a rectangle's points.
struct cell_rect lattice_nodes_near(const struct lattice *lattice, struct bounds bounds);

// Are all the nodes open in a block of one or two each way?
static inline bool lattice_block_is_open(const struct lattice *lattice, struct cell first,
                                         struct cell last)
{
    return cell_is_open(lattice->nodes, first.column, first.row) &&
           cell_is_open(lattice->nodes, last.column, first.row) &&
           cell_is_open(lattice->nodes, first.column, last.row) &&
           cell_is_open(lattice->nodes, last.column, last.row);
}

// Finds the nearest open node, which is in sight of the point. Returns false if the character
// cannot stand there.
bool lattice_locate(const struct lattice *lattice, struct point2 point, struct cell *node);

// Do just two blocked nodes meet, corner to corner, at this node's first corner? Where there is no
// excess that leaves a gap of zero width, which is closed.
bool lattice_is_pinched(const struct lattice *lattice, int64_t column, int64_t row);

// The nearest point to `point` on the free ground round an open node, up to its open neighbours to
// the east and south. Those pieces, over all nodes, make up all the free ground.
struct point2 lattice_nearest_at(const struct lattice *lattice, struct cell node,
                                 struct point2 point);

int64_t lattice_area_mm2(const struct lattice *lattice);
