// A matrix of cells, one byte each, and the costs of their kinds.
//
// A rim of blocked cells surrounds the matrix, so that a wave needs no bounds checks. Each square
// of ZONE_SIDE cells also records whether it is all of one kind, which lets straight lines and the
// bake skip open ground.
#pragma once

#include "world/costs.h"

enum {
    ZONE_SIDE_BITS = 4,
    ZONE_SIDE = 1 << ZONE_SIDE_BITS,
    // A step between two cells weighs the sum of their costs times one of these. 577 / 408 is the
    // square root of 2 to six figures.
    STEP_STRAIGHT = 408,
    STEP_DIAGONAL = 577,
};

struct cell {
    int32_t column;
    int32_t row;
};

// From `min` up to but not including `end`.
struct cell_rect {
    struct cell min;
    struct cell end;
};

typedef ARRAY(struct cell) cell_array;

struct cell_map {
    int32_t columns;
    int32_t rows;
    int32_t zone_columns;
    int32_t zone_rows;
    // Bytes from one row to the next. Zones that overhang the matrix are filled with blocked cells.
    int32_t stride;
    uint8_t *kinds;
    // For each zone, the kind of all its cells, or 0 if they differ.
    uint8_t *plain;
};

struct cost_table {
    // The cost of each kind of cell, which is 0 for a blocked one.
    int32_t of[COST_KIND_LIMIT + 1];
    int64_t cell_count[COST_KIND_LIMIT + 1];
    // The lowest and the highest cost among the kinds in use.
    int32_t cheapest;
    int32_t costliest;
};

// Every cell starts blocked.
void cell_map_init(struct cell_map *map, int32_t columns, int32_t rows);
// Makes a map like the source, with its `plain` but with every cell still blocked.
void cell_map_begin_copy(struct cell_map *map, const struct cell_map *source);
void cell_map_finish(struct cell_map *map);
size_t cell_map_bytes(const struct cell_map *map);

// Gives the cells of a rectangle one kind, and leaves `plain` as it was.
void cell_map_fill(struct cell_map *map, struct cell_rect rect, uint8_t kind);

// Brings `plain` up to date after the cells in `rect` were written.
void cell_map_scan(struct cell_map *map, struct cell_rect rect);

// Fills a new map and its costs from a grid.
void cell_map_load(struct cell_map *map, struct cost_table *prices, const struct world_grid *grid);

// Gives every cell in `rect` one cost, where 0 blocks. Fails, and changes nothing, if the map would
// have too many different costs.
bool cell_map_paint(struct cell_map *map, struct cost_table *prices, struct cell_rect rect,
                    int32_t cost, struct error *error);

// Cells one step outside the matrix may be named too.
static inline size_t cell_index(const struct cell_map *map, struct cell cell)
{
    return (size_t)(cell.row + 1) * (size_t)map->stride + (size_t)(cell.column + 1);
}

static inline size_t cell_index_limit(const struct cell_map *map)
{
    return (size_t)map->stride * (size_t)(map->zone_rows * ZONE_SIDE + 2);
}

static inline uint8_t cell_kind(const struct cell_map *map, struct cell cell)
{
    return map->kinds[cell_index(map, cell)];
}

// Says whether a cell is open. A cell outside the map is not.
static inline bool cell_is_open(const struct cell_map *map, int64_t column, int64_t row)
{
    return column >= 0 && row >= 0 && column < map->columns && row < map->rows &&
           cell_kind(map, (struct cell){(int32_t)column, (int32_t)row}) != 0;
}

static inline bool cell_equal(struct cell a, struct cell b)
{
    return a.column == b.column && a.row == b.row;
}

static inline struct cell cell_add(struct cell a, struct cell b)
{
    return (struct cell){a.column + b.column, a.row + b.row};
}

static inline struct cell cell_sub(struct cell a, struct cell b)
{
    return (struct cell){a.column - b.column, a.row - b.row};
}

// Returns the position of the square of 2^bits cells a side that holds a cell.
static inline struct cell cell_coarsen(struct cell cell, int bits)
{
    return (struct cell){cell.column >> bits, cell.row >> bits};
}

// The first cell of such a square.
static inline struct cell cell_refine(struct cell place, int bits)
{
    return (struct cell){place.column << bits, place.row << bits};
}

// The squares of 2^bits cells that a rectangle touches.
static inline struct cell_rect cell_rect_coarsen(struct cell_rect rect, int bits)
{
    struct cell round_up = {(1 << bits) - 1, (1 << bits) - 1};
    return (struct cell_rect){cell_coarsen(rect.min, bits),
                              cell_coarsen(cell_add(rect.end, round_up), bits)};
}

static inline struct cell_rect cell_rect_overlap(struct cell_rect a, struct cell_rect b)
{
    return (struct cell_rect){
        {(int32_t)max_i64(a.min.column, b.min.column), (int32_t)max_i64(a.min.row, b.min.row)},
        {(int32_t)min_i64(a.end.column, b.end.column), (int32_t)min_i64(a.end.row, b.end.row)},
    };
}

static inline struct cell_rect cell_rect_clip(struct cell_rect rect, int32_t columns, int32_t rows)
{
    return cell_rect_overlap(rect, (struct cell_rect){{0, 0}, {columns, rows}});
}

static inline bool cell_rect_is_empty(struct cell_rect rect)
{
    return rect.min.column >= rect.end.column || rect.min.row >= rect.end.row;
}

// Grows a rectangle by one cell on each side.
static inline struct cell_rect cell_rect_widen(struct cell_rect rect)
{
    struct cell one = {1, 1};
    return (struct cell_rect){cell_sub(rect.min, one), cell_add(rect.end, one)};
}

static inline bool cell_rect_has(struct cell_rect rect, struct cell cell)
{
    return cell.column >= rect.min.column && cell.column < rect.end.column &&
           cell.row >= rect.min.row && cell.row < rect.end.row;
}

static inline struct cell_rect cell_rect_include(struct cell_rect rect, struct cell cell)
{
    return (struct cell_rect){
        {(int32_t)min_i64(rect.min.column, cell.column), (int32_t)min_i64(rect.min.row, cell.row)},
        {(int32_t)max_i64(rect.end.column, cell.column + 1),
         (int32_t)max_i64(rect.end.row, cell.row + 1)},
    };
}

static inline uint8_t cell_map_plain(const struct cell_map *map, struct cell place)
{
    return map->plain[(size_t)place.row * (size_t)map->zone_columns + (size_t)place.column];
}

// The weight of the shortest way between two cells over open ground of cost 1.
static inline int64_t cell_distance(struct cell a, struct cell b, bool diagonals)
{
    int64_t across = abs(a.column - b.column);
    int64_t down = abs(a.row - b.row);
    int64_t saving = diagonals ? 2 * STEP_STRAIGHT - STEP_DIAGONAL : 0;
    return 2 * (STEP_STRAIGHT * (across + down) - saving * min_i64(across, down));
}
