// Tells the floor of a 3D level from its roofs, the insides of its solids and its backdrop.
#pragma once

#include "nav/survey/islands.h"

enum island_kind {
    ISLAND_FLOOR,
    // This includes an upper floor from which no one can walk down.
    ISLAND_ROOF,
    ISLAND_IN_SOLID,
};

// Returns the kind of each island, to be released with free(). Only the largest islands are judged,
// and the rest are called floors.
enum island_kind *floor_classify(const struct island_survey *survey);

// Returns the largest island that is none of those. The survey must have a cell.
uint32_t floor_choose(const struct island_survey *survey);
