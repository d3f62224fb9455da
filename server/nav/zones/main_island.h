// Draws a random point on the island that holds most of a grid's free ground.
#pragma once

#include "nav/zones/zone_grid.h"

// The island is judged from a fixed sample of points. Returns false if no ground is free.
bool main_island_draw(const struct zone_grid *grid, int32_t radius_mm, uint64_t seed,
                      struct point2 *point);
