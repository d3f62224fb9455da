// Tells the floor of a 3D level from its roofs, the insides of its solids and its backdrop.
#pragma once

#include "nav/survey/islands.h"

// Returns the largest island that is none of those. The survey must have a cell.
uint32_t floor_choose(const struct island_survey *survey);
