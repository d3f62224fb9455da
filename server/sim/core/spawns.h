// Where a character starts when its owner does not say.
//
// A world's spawns are used in turn. In a world with none, starts are spread evenly over the
// ground that start_ground.h chooses.
#pragma once

#include "nav/survey/start_ground.h"

struct spawns {
    const struct world *world;
    struct start_ground ground;
};

void spawns_init(struct spawns *spawns, const struct world *world, const struct nav *nav,
                 int32_t radius_mm);
void spawns_finish(struct spawns *spawns);

// One `draw` gives one point, which an object may cover. Returns false if there is no ground.
bool spawns_pick(const struct spawns *spawns, uint64_t draw, struct point3 *point);
