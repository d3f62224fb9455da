// Finding the cells at a point and the walls in an area, through a grid of tiles.
#pragma once

#include "nav/ground/ground.h"

void ground_build_tiles(struct ground *ground);

// As `struct terrain` describes them.
void ground_locate(struct terrain *terrain, struct point2 point, place_array *places);
void ground_walls_near(struct terrain *terrain, struct bounds bounds, wall_array *walls);
