// Computes the terrain cost of a finished path.
#pragma once

#include "nav/zones/zone_grid.h"

// By how much the legs that lie level at height `y` cost more on this grid than their length, in
// the unit of line_cost. It is negative on roads.
int64_t extra_cost_on_grid(const struct zone_grid *grid, int32_t y, const struct point3 *points,
                           size_t count);
