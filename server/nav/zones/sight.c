// The line is followed row by row. In each row it must find open every node from the one under its
// westmost point there to the one under its eastmost. Both are linear in the row's number.
#include "nav/zones/sight.h"

#include <string.h>

// A column, floor((start + row * slope) / divisor), at some row.
struct edge {
    int64_t column;
    int64_t remainder;
};

struct scan {
    const struct lattice *lattice;
    // The numerators of the first and the last column at row 0.
    int64_t west;
    int64_t east;
    int64_t slope;
    int64_t divisor;
    // The nodes that the whole line touches.
    struct cell min;
    struct cell max;
};

static struct edge edge_at(const struct scan *scan, int64_t start, int64_t row)
{
    int64_t numerator = start + row * scan->slope;
    int64_t column = floor_divide(numerator, scan->divisor);
    return (struct edge){column, numerator - column * scan->divisor};
}

static void edge_advance(struct edge *edge, struct edge step, int64_t divisor)
{
    edge->remainder += step.remainder;
    bool carry = edge->remainder >= divisor;
    edge->column += step.column + carry;
    edge->remainder -= carry ? divisor : 0;
}

// Looks one node wider on each side, so that no pinch can hide at a zone's corner.
static bool band_is_plain(const struct scan *scan, int32_t first_row, int32_t last_row)
{
    const struct cell_map *nodes = scan->lattice->nodes;
    int64_t west = edge_at(scan, scan->west, scan->slope >= 0 ? first_row : last_row).column;
    int64_t east = edge_at(scan, scan->east, scan->slope >= 0 ? last_row : first_row).column;
    int32_t first = (int32_t)max_i64(west - 1, scan->min.column) >> ZONE_SIDE_BITS;
    int32_t last = (int32_t)min_i64(east + 1, scan->max.column) >> ZONE_SIDE_BITS;
    for (struct cell place = {first, first_row >> ZONE_SIDE_BITS}; place.column <= last;
         place.column++) {
        if (cell_map_plain(nodes, place) == 0) {
            return false;
        }
    }
    return true;
}

// Does the line enter this row through a pinched corner?
static bool enters_by_pinch(const struct scan *scan, struct edge west, struct edge east,
                            int32_t row)
{
    bool on_corner = scan->slope > 0 ? west.remainder == 0 : east.remainder == scan->divisor - 1;
    return on_corner && scan->lattice->excess_mm == 0 && row > scan->min.row &&
           lattice_is_pinched(scan->lattice, scan->slope > 0 ? west.column : east.column + 1, row);
}

static bool run_is_open(const uint8_t *kinds, int64_t first, int64_t last)
{
    if (last - first < 2) {
        return kinds[first] != 0 && kinds[last] != 0;
    }
    return memchr(kinds + first, 0, (size_t)(last - first + 1)) == NULL;
}

static bool band_is_clear(const struct scan *scan, int32_t first_row, int32_t last_row)
{
    const struct cell_map *nodes = scan->lattice->nodes;
    const uint8_t *kinds = nodes->kinds + cell_index(nodes, (struct cell){0, first_row});
    struct edge step = edge_at(scan, 0, 1);
    struct edge west = edge_at(scan, scan->west, first_row);
    struct edge east = edge_at(scan, scan->east, first_row);
    for (int32_t row = first_row; row <= last_row; row++, kinds += nodes->stride) {
        if (!run_is_open(kinds, max_i64(west.column, scan->min.column),
                         min_i64(east.column, scan->max.column)) ||
            enters_by_pinch(scan, west, east, row)) {
            return false;
        }
        edge_advance(&west, step, scan->divisor);
        edge_advance(&east, step, scan->divisor);
    }
    return true;
}

// A line along a seam, between the nodes from `min` to `max` and those just before them. Each
// stretch needs one side open, and the open side cannot change at a corner.
static bool seam_is_clear(const struct scan *scan)
{
    bool between_rows = scan->max.row < scan->min.row;
    struct cell along = {between_rows, !between_rows};
    int32_t count =
        1 + (between_rows ? scan->max.column - scan->min.column : scan->max.row - scan->min.row);
    struct cell at = scan->min;
    for (int32_t i = 0; i < count; i++, at = cell_add(at, along)) {
        const struct cell_map *nodes = scan->lattice->nodes;
        if (!(cell_is_open(nodes, at.column, at.row) ||
              cell_is_open(nodes, at.column - along.row, at.row - along.column)) ||
            (i > 0 && lattice_is_pinched(scan->lattice, at.column, at.row))) {
            return false;
        }
    }
    return true;
}

// `top` is no lower in the grid than `bottom`.
static void set_edges(struct scan *scan, struct point2 top, struct point2 bottom)
{
    int64_t cell = scan->lattice->cell_mm;
    int64_t excess = scan->lattice->excess_mm;
    int64_t across = bottom.x - top.x;
    int64_t down = bottom.z - top.z;
    if (down == 0) {
        scan->west = scan->min.column;
        scan->east = scan->max.column;
        scan->divisor = 1;
        return;
    }
    int64_t entering = top.x * down + across * (-excess - top.z);
    int64_t leaving = top.x * down + across * (cell - top.z);
    scan->west = min_i64(entering, leaving);
    scan->east = max_i64(entering, leaving) + excess * down - 1;
    scan->slope = across * cell;
    scan->divisor = down * cell;
}

bool lattice_sees(const struct lattice *lattice, struct point2 from, struct point2 to)
{
    struct cell node;
    if (!lattice_locate(lattice, from, &node) || !lattice_locate(lattice, to, &node)) {
        return false;
    }
    struct point2 top = point2_sub(from.z <= to.z ? from : to, lattice->origin);
    struct point2 bottom = point2_sub(from.z <= to.z ? to : from, lattice->origin);
    struct bounds bounds = bounds_of(top, bottom);
    int32_t cell = lattice->cell_mm;
    int32_t round_up = lattice->excess_mm + cell - 1;
    struct scan scan = {
        .lattice = lattice,
        .min = {bounds.min.x / cell, bounds.min.z / cell},
        .max = {(bounds.max.x + round_up) / cell - 1, (bounds.max.z + round_up) / cell - 1},
    };
    if (scan.max.column < scan.min.column || scan.max.row < scan.min.row) {
        return seam_is_clear(&scan);
    }
    set_edges(&scan, top, bottom);
    for (int32_t row = scan.min.row; row <= scan.max.row; row = (row | (ZONE_SIDE - 1)) + 1) {
        int32_t last = (int32_t)min_i64(row | (ZONE_SIDE - 1), scan.max.row);
        if (!band_is_plain(&scan, row, last) && !band_is_clear(&scan, row, last)) {
            return false;
        }
    }
    return true;
}
