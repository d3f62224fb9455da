// Finds the passages between islands that are too narrow, whatever their length and their bends.
//
// The ground is triangulated for a much smaller radius, at which such passages are open. Each
// island then spreads over those cells, through the widest openings first. Two islands thus meet at
// the narrowest place of the widest way between them.
#pragma once

#include "cli/check/near_misses.h"

// Returns the gaps, which form no loop of islands. A very large level gives none.
near_miss_array passages_find(const struct island_survey *survey,
                              const struct baking_options *baking);
