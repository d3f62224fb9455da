// Moving from cell to cell: along a line, or through all of a triangle.
#pragma once

#include "nav/ground/ground.h"

// As `struct terrain` describes them.
struct walk_end ground_walk(struct terrain *terrain, uint32_t cell, struct point2 from,
                            struct point2 to, struct fraction limit);
void ground_corners_in(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                       corner_array *corners);
