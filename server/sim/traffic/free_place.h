// Where to put a character down among others.
#pragma once

#include "sim/traffic/traveller.h"

// Finds the nearest place to `at`, which may be that itself, where the traveller can be put now. It
// lies on a straight walk from there, or with `may_turn` on any walk.
bool free_place_find(struct traveller *traveller, struct point3 at, bool may_turn,
                     struct point3 *spot);
