// Where a character starts when its owner does not say.
//
// A world's spawns are used in turn. In a world with none, starts are spread evenly over the
// largest island.
#pragma once

#include "nav/nav.h"

struct spawn_cell {
    size_t cell;
    // The area of this cell and all before it.
    int64_t area_so_far;
};

struct spawns {
    const struct world *world;
    const struct nav *nav;
    int32_t radius_mm;
    ARRAY(struct spawn_cell) cells;
};

void spawns_init(struct spawns *spawns, const struct world *world, const struct nav *nav,
                 int32_t radius_mm);
void spawns_finish(struct spawns *spawns);

// One `draw` gives one point, which an object may cover. Returns false if there is no ground.
bool spawns_pick(const struct spawns *spawns, uint64_t draw, struct point3 *point);
