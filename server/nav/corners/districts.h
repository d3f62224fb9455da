// Divides the navmesh into a few districts, each of which is compact for someone on foot.
#pragma once

#include "nav/navmesh/navmesh.h"

enum {
    // A set of districts fits a word, which has one bit to spare.
    DISTRICT_COUNT = 31
};

// Fills in the district of each cell.
void districts_find(const struct navmesh *navmesh, uint8_t *districts);
