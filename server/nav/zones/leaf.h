// Bit sets of the cells within one level-0 zone, which are used to find its connected parts.
//
// A diagonal step needs both cells beside it open, so it joins nothing that straight steps do not.
#pragma once

#include "nav/zones/cells.h"

struct leaf_set {
    uint16_t rows[ZONE_SIDE];
};

struct leaf_set leaf_open_cells(const struct cell_map *map, struct cell place);

// The cells of `open` that can be reached from one of them without leaving it.
struct leaf_set leaf_flood(const struct leaf_set *open, struct cell from);

// Finds the set's first cell, counted from the zone's corner. Returns false if it is empty.
bool leaf_first(const struct leaf_set *set, struct cell *cell);

// Takes the first connected piece out of `rest`. Returns false if there is none left.
bool leaf_take_piece(struct leaf_set *rest, struct leaf_set *piece);

static inline bool leaf_has(const struct leaf_set *set, struct cell cell)
{
    return set->rows[cell.row % ZONE_SIDE] >> cell.column % ZONE_SIDE & 1;
}
