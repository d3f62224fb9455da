// Says which open cells can reach each other, without a search.
//
// A cell's part lies in a part of the zone above, and so on up, until a part has no portal. That
// part is the cell's island.
#pragma once

#include "nav/zones/leaf.h"
#include "nav/zones/zone.h"

// Identifies an island until the next rebuild.
struct island {
    int level;
    struct cell place;
    uint32_t number;
};

// Returns the island of a cell, which must be open.
struct island island_of(const struct hierarchy *hierarchy, struct cell cell);

static inline bool island_equal(struct island a, struct island b)
{
    return a.level == b.level && cell_equal(a.place, b.place) && a.number == b.number;
}

// A number below UINT32_MAX that no other island has.
uint32_t island_number(const struct hierarchy *hierarchy, struct island island);

// False only if the zone holds no cell of the island.
bool island_meets_zone(const struct hierarchy *hierarchy, struct island island, int level,
                       struct cell place);

// The island's cells in a zone of level 0.
struct leaf_set island_cells(const struct hierarchy *hierarchy, struct island island,
                             struct cell place);
