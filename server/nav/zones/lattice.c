#include "nav/zones/lattice.h"

struct cell_rect lattice_erode(struct cell_map *nodes, const struct cell_map *cells, int32_t span,
                               struct cell_rect changed)
{
    struct cell back = {span - 1, span - 1};
    struct cell_rect rect = {cell_sub(changed.min, back), changed.end};
    rect = cell_rect_clip(rect, cells->columns, cells->rows);
    struct cell_rect read = {rect.min, cell_add(rect.end, back)};
    read = cell_rect_clip(read, cells->columns, cells->rows);
    // For each column, how many rows in a run have had `span` open cells ending there.
    int32_t *depths = memory_alloc((size_t)(read.end.column - read.min.column), sizeof *depths);
    for (struct cell at = read.min; at.row < read.end.row; at.row++) {
        int32_t width = 0;
        for (at.column = read.min.column; at.column < read.end.column; at.column++) {
            int32_t *depth = &depths[at.column - read.min.column];
            width = cell_kind(cells, at) != 0 ? width + 1 : 0;
            *depth = width >= span ? *depth + 1 : 0;
            struct cell node = cell_sub(at, back);
            if (node.column >= rect.min.column && node.row >= rect.min.row) {
                struct cell under = cell_add(node, (struct cell){span / 2, span / 2});
                nodes->kinds[cell_index(nodes, node)] =
                    *depth >= span ? cell_kind(cells, under) : 0;
            }
        }
    }
    free(depths);
    cell_map_scan(nodes, rect);
    return rect;
}

struct cell_rect lattice_erode_painted(struct cell_map *nodes, const struct cell_map *cells,
                                       int32_t span, struct cell_rect painted)
{
    struct cell min = painted.min;
    struct cell end = painted.end;
    struct cell_rect inside = {min, cell_sub(end, (struct cell){span - 1, span - 1})};
    if (!cell_rect_is_empty(inside)) {
        cell_map_fill(nodes, inside, cell_kind(cells, min));
        cell_map_scan(nodes, inside);
    }
    lattice_erode(nodes, cells, span, (struct cell_rect){{min.column, end.row - 1}, end});
    lattice_erode(nodes, cells, span, (struct cell_rect){{end.column - 1, min.row}, end});
    lattice_erode(nodes, cells, span, (struct cell_rect){min, {min.column + 1, end.row}});
    struct cell_rect top =
        lattice_erode(nodes, cells, span, (struct cell_rect){min, {end.column, min.row + 1}});
    return (struct cell_rect){top.min, end};
}

struct cell_rect lattice_nodes_near(const struct lattice *lattice, struct bounds bounds)
{
    int64_t cell = lattice->cell_mm;
    struct point2 min = point2_sub(bounds.min, lattice->origin);
    struct point2 max = point2_sub(bounds.max, lattice->origin);
    return (struct cell_rect){
        {(int32_t)floor_divide(min.x - 1, cell), (int32_t)floor_divide(min.z - 1, cell)},
        {(int32_t)floor_divide(max.x + lattice->excess_mm, cell) + 1,
         (int32_t)floor_divide(max.z + lattice->excess_mm, cell) + 1},
    };
}

bool lattice_is_pinched(const struct lattice *lattice, int64_t column, int64_t row)
{
    bool open = cell_is_open(lattice->nodes, column, row);
    return open == cell_is_open(lattice->nodes, column - 1, row - 1) &&
           open != cell_is_open(lattice->nodes, column - 1, row) &&
           open != cell_is_open(lattice->nodes, column, row - 1);
}

// With no excess the forbidden squares only touch, so a point on a seam needs a side that is open.
static bool locate_on_seam(const struct lattice *lattice, struct cell *node, bool between_columns,
                           bool between_rows)
{
    if (between_columns && between_rows && lattice_is_pinched(lattice, node->column, node->row)) {
        return false;
    }
    for (int32_t up = 0; up <= between_rows; up++) {
        for (int32_t left = 0; left <= between_columns; left++) {
            if (cell_is_open(lattice->nodes, node->column - left, node->row - up)) {
                *node = cell_sub(*node, (struct cell){left, up});
                return true;
            }
        }
    }
    return false;
}

bool lattice_locate(const struct lattice *lattice, struct point2 point, struct cell *node)
{
    int32_t cell = lattice->cell_mm;
    int32_t excess = lattice->excess_mm;
    struct point2 at = point2_sub(point, lattice->origin);
    if (at.x < 0 || at.z < 0) {
        return false;
    }
    *node = (struct cell){at.x / cell, at.z / cell};
    if (excess == 0) {
        return locate_on_seam(lattice, node, at.x % cell == 0, at.z % cell == 0);
    }
    struct cell first = *node;
    struct cell last = {(at.x + excess - 1) / cell, (at.z + excess - 1) / cell};
    *node = (struct cell){(at.x + excess / 2) / cell, (at.z + excess / 2) / cell};
    return lattice_block_is_open(lattice, first, last);
}

// Which of the three bridges from a node to its neighbours are free.
struct bridges {
    bool east;
    bool south;
    bool middle;
};

static struct bridges bridges_at(const struct lattice *lattice, struct cell node)
{
    const uint8_t *kinds = lattice->nodes->kinds + cell_index(lattice->nodes, node);
    bool east = kinds[1] != 0;
    bool south = kinds[lattice->nodes->stride] != 0;
    return (struct bridges){east, south, east && south && kinds[lattice->nodes->stride + 1] != 0};
}

static struct point2 clamp_point(struct point2 point, struct point2 min, struct point2 size)
{
    return (struct point2){(int32_t)max_i64(min.x, min_i64(point.x, min.x + size.x)),
                           (int32_t)max_i64(min.z, min_i64(point.z, min.z + size.z))};
}

struct point2 lattice_nearest_at(const struct lattice *lattice, struct cell node,
                                 struct point2 point)
{
    int32_t cell = lattice->cell_mm;
    int32_t own = cell - lattice->excess_mm;
    struct bridges bridges = bridges_at(lattice, node);
    struct point2 min = {lattice->origin.x + node.column * cell,
                         lattice->origin.z + node.row * cell};
    struct point2 wide = {bridges.east ? cell : own, bridges.middle ? cell : own};
    struct point2 tall = {own, bridges.south ? cell : own};
    struct point2 a = clamp_point(point, min, wide);
    struct point2 b = clamp_point(point, min, tall);
    struct point2 nearest = distance_squared(point, a) <= distance_squared(point, b) ? a : b;
    struct cell found;
    if (!lattice_locate(lattice, nearest, &found)) {
        // The corner is a pinch, so the point moves a millimetre along the wall.
        nearest.x += nearest.x == min.x ? 1 : -1;
    }
    return nearest;
}

int64_t lattice_area_mm2(const struct lattice *lattice)
{
    int64_t squares = 0;
    int64_t strips = 0;
    int64_t middles = 0;
    for (struct cell node = {0, 0}; node.row < lattice->nodes->rows; node.row++) {
        for (node.column = 0; node.column < lattice->nodes->columns; node.column++) {
            if (cell_kind(lattice->nodes, node) != 0) {
                struct bridges bridges = bridges_at(lattice, node);
                squares++;
                strips += bridges.east + bridges.south;
                middles += bridges.middle;
            }
        }
    }
    int64_t excess = lattice->excess_mm;
    int64_t own = lattice->cell_mm - excess;
    return squares * own * own + strips * own * excess + middles * excess * excess;
}
