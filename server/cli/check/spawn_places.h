// Finds the ground on which a world's listed spawns put characters.
#pragma once

#include "nav/survey/islands.h"

struct spawn_place {
    // There is walkable ground within NAV_START_RANGE_MM in plan, and `at` is the nearest.
    bool is_found;
    struct point3 at;
    // The area is that of the island. It is 0 if the planner does not know the island.
    uint32_t island;
    int64_t area_mm2;
};

struct spawn_place spawn_place_of(struct nav *nav, const struct island_survey *survey,
                                  struct point3 spawn);
