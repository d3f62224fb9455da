#include "nav/zones/leaf.h"

#include <string.h>

struct leaf_set leaf_open_cells(const struct cell_map *map, struct cell place)
{
    struct leaf_set open;
    if (cell_map_plain(map, place) != 0) {
        memset(&open, UINT8_MAX, sizeof open);
        return open;
    }
    const uint8_t *kinds = map->kinds + cell_index(map, cell_refine(place, ZONE_SIDE_BITS));
    for (int row = 0; row < ZONE_SIDE; row++, kinds += map->stride) {
        unsigned bits = 0;
        for (int column = 0; column < ZONE_SIDE; column++) {
            bits |= (unsigned)(kinds[column] != 0) << column;
        }
        open.rows[row] = (uint16_t)bits;
    }
    return open;
}

// Spreads seeds along the runs of `open`, doubling the distance each time.
static unsigned fill_row(unsigned seeds, unsigned open)
{
    unsigned upwards = open;
    unsigned downwards = open;
    seeds &= open;
    for (int shift = 1; shift < ZONE_SIDE; shift *= 2) {
        seeds |= (upwards & seeds << shift) | (downwards & seeds >> shift);
        upwards &= upwards << shift;
        downwards &= downwards >> shift;
    }
    return seeds;
}

static bool spill(struct leaf_set *reached, const struct leaf_set *open, int from, int to)
{
    unsigned fresh = reached->rows[from] & open->rows[to] & ~(unsigned)reached->rows[to];
    if (fresh != 0) {
        reached->rows[to] |= (uint16_t)fill_row(fresh, open->rows[to]);
    }
    return fresh != 0;
}

struct leaf_set leaf_flood(const struct leaf_set *open, struct cell from)
{
    struct leaf_set reached = {0};
    int first = from.row % ZONE_SIDE;
    reached.rows[first] = (uint16_t)fill_row(1U << from.column % ZONE_SIDE, open->rows[first]);
    for (bool grew = true; grew;) {
        for (int row = 1; row < ZONE_SIDE; row++) {
            spill(&reached, open, row - 1, row);
        }
        grew = false;
        for (int row = ZONE_SIDE - 1; row > 0; row--) {
            grew |= spill(&reached, open, row, row - 1);
        }
    }
    return reached;
}

bool leaf_first(const struct leaf_set *set, struct cell *cell)
{
    for (int row = 0; row < ZONE_SIDE; row++) {
        if (set->rows[row] != 0) {
            *cell = (struct cell){__builtin_ctz(set->rows[row]), row};
            return true;
        }
    }
    return false;
}

bool leaf_take_piece(struct leaf_set *rest, struct leaf_set *piece)
{
    struct cell first;
    if (!leaf_first(rest, &first)) {
        return false;
    }
    *piece = leaf_flood(rest, first);
    for (int row = 0; row < ZONE_SIDE; row++) {
        rest->rows[row] &= (uint16_t)~piece->rows[row];
    }
    return true;
}
