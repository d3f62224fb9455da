// Says exactly whether a character can walk a straight line across a grid.
#pragma once

#include "nav/zones/lattice.h"

// The line may touch the margin of a wall, but not pass through a gap of zero width.
bool lattice_sees(const struct lattice *lattice, struct point2 from, struct point2 to);
