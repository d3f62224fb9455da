// A floor's walls, by brute force: cut every edge of every piece at every other, and keep the
// parts that have ground on just one side.
#pragma once

#include "oracle/plane.h"

// Fills an empty array with the walls at height `y`. Each has ground on its left.
void walls_find(const struct world *world, int32_t y, line_array *walls);
