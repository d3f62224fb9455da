// Can a character walk a straight line across a grid? The answer is exact.
#pragma once

#include "nav/zones/lattice.h"

// The line may touch the margin of a wall, but not pass through a gap of zero width.
bool lattice_sees(const struct lattice *lattice, struct point2 from, struct point2 to);
