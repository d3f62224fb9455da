// Outlines the walkable cells of a grid.
#pragma once

#include "regions/region.h"
#include "world/world.h"

// Fills an empty region with the places where a square of half-size `radius_mm` covers only
// walkable cells. The result is exact. Parts that meet only at a corner are separate polygons.
void trace_grid(const struct world_grid *grid, int32_t radius_mm, struct region *region);
