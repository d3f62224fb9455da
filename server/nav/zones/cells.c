#include "nav/zones/cells.h"

#include "world/large_array.h"

#include <string.h>

static size_t zone_count(const struct cell_map *map)
{
    return (size_t)map->zone_columns * (size_t)map->zone_rows;
}

void cell_map_init(struct cell_map *map, int32_t columns, int32_t rows)
{
    map->columns = columns;
    map->rows = rows;
    map->zone_columns = (columns + ZONE_SIDE - 1) / ZONE_SIDE;
    map->zone_rows = (rows + ZONE_SIDE - 1) / ZONE_SIDE;
    map->stride = map->zone_columns * ZONE_SIDE + 2;
    map->kinds = large_array_alloc(cell_index_limit(map), 1);
    map->plain = memory_alloc(zone_count(map), 1);
}

void cell_map_begin_copy(struct cell_map *map, const struct cell_map *source)
{
    *map = *source;
    map->kinds = memory_alloc(cell_index_limit(map), 1);
    map->plain = memory_copy(source->plain, zone_count(map), 1);
}

void cell_map_finish(struct cell_map *map)
{
    free(map->kinds);
    free(map->plain);
    *map = (struct cell_map){0};
}

size_t cell_map_bytes(const struct cell_map *map)
{
    return cell_index_limit(map) + zone_count(map);
}

void cell_map_fill(struct cell_map *map, struct cell_rect rect, uint8_t kind)
{
    for (struct cell at = rect.min; at.row < rect.end.row; at.row++) {
        memset(map->kinds + cell_index(map, at), kind, (size_t)(rect.end.column - at.column));
    }
}

static uint8_t common_kind(const struct cell_map *map, struct cell place)
{
    const uint8_t *row = map->kinds + cell_index(map, cell_refine(place, ZONE_SIDE_BITS));
    uint8_t same[ZONE_SIDE];
    memset(same, row[0], sizeof same);
    for (int i = 0; i < ZONE_SIDE; i++, row += map->stride) {
        if (memcmp(row, same, sizeof same) != 0) {
            return 0;
        }
    }
    return same[0];
}

void cell_map_scan(struct cell_map *map, struct cell_rect rect)
{
    struct cell_rect zones = cell_rect_coarsen(rect, ZONE_SIDE_BITS);
    for (int32_t row = zones.min.row; row < zones.end.row; row++) {
        uint8_t *plain = map->plain + (size_t)row * (size_t)map->zone_columns;
        for (int32_t column = zones.min.column; column < zones.end.column; column++) {
            plain[column] = common_kind(map, (struct cell){column, row});
        }
    }
}

static void find_extremes(struct cost_table *prices)
{
    prices->cheapest = COST_LIMIT;
    prices->costliest = 0;
    for (int kind = 1; kind <= COST_KIND_LIMIT; kind++) {
        if (prices->cell_count[kind] > 0) {
            prices->cheapest = (int32_t)min_i64(prices->cheapest, prices->of[kind]);
            prices->costliest = (int32_t)max_i64(prices->costliest, prices->of[kind]);
        }
    }
}

// Returns the first kind with this cost, or one past the last kind.
static int kind_with_cost(const struct cost_table *prices, int32_t cost)
{
    int kind = 0;
    while (kind <= COST_KIND_LIMIT && prices->of[kind] != cost) {
        kind++;
    }
    return kind;
}

// Kinds of one cost become one kind, so that equal ground always counts as plain.
void cell_map_load(struct cell_map *map, struct cost_table *prices, const struct world_grid *grid)
{
    uint8_t first_alike[COST_KIND_LIMIT + 1];
    *prices = (struct cost_table){0};
    for (int kind = 0; kind <= COST_KIND_LIMIT; kind++) {
        prices->of[kind] = grid_cost(grid, (uint8_t)kind);
        first_alike[kind] = (uint8_t)kind_with_cost(prices, prices->of[kind]);
    }
    cell_map_init(map, grid->columns, grid->rows);
    const uint8_t *source = grid->cells;
    for (int32_t row = 0; row < grid->rows; row++) {
        uint8_t *kinds = map->kinds + cell_index(map, (struct cell){0, row});
        for (int32_t column = 0; column < grid->columns; column++) {
            kinds[column] = first_alike[*source++];
            prices->cell_count[kinds[column]]++;
        }
    }
    find_extremes(prices);
    cell_map_scan(map, (struct cell_rect){{0, 0}, {grid->columns, grid->rows}});
}

static int unused_kind(const struct cost_table *prices)
{
    int kind = 1;
    while (kind <= COST_KIND_LIMIT && prices->cell_count[kind] > 0) {
        kind++;
    }
    return kind;
}

// Takes the cells of a rectangle off the counts. Most words of eight cells are all of one kind.
static void uncount(const struct cell_map *map, struct cell_rect rect, struct cost_table *prices)
{
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX;
    size_t width = (size_t)(rect.end.column - rect.min.column);
    for (struct cell at = rect.min; at.row < rect.end.row; at.row++) {
        const uint8_t *kinds = map->kinds + cell_index(map, at);
        for (size_t first = 0, end = 0; first < width; first = end) {
            uint64_t same = kinds[first] * each_byte;
            while (end + sizeof same <= width && memcmp(kinds + end, &same, sizeof same) == 0) {
                end += sizeof same;
            }
            while (end < width && kinds[end] == kinds[first]) {
                end++;
            }
            prices->cell_count[kinds[first]] -= (int64_t)(end - first);
        }
    }
}

bool cell_map_paint(struct cell_map *map, struct cost_table *prices, struct cell_rect rect,
                    int32_t cost, struct error *error)
{
    struct cost_table after = *prices;
    uncount(map, rect, &after);
    int kind = kind_with_cost(&after, cost);
    kind = kind <= COST_KIND_LIMIT ? kind : unused_kind(&after);
    if (kind > COST_KIND_LIMIT) {
        return error_set(error, "a grid may have at most %d different costs at a time",
                         COST_KIND_LIMIT);
    }
    struct cell size = cell_sub(rect.end, rect.min);
    cell_map_fill(map, rect, (uint8_t)kind);
    after.cell_count[kind] += (int64_t)size.column * size.row;
    after.of[kind] = cost;
    find_extremes(&after);
    *prices = after;
    cell_map_scan(map, rect);
    return true;
}
