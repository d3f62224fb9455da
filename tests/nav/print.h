// Writes a test's world and steps as `wend path` reads them, so that a failure can be replayed.
#pragma once

#include "world/world.h"

#include <stdio.h>

void print_point(FILE *out, struct point3 point);
// The keys of a shape and its pose, without braces.
void print_obstacle(FILE *out, const struct obstacle *obstacle);
// One line of JSON. A grid is written as the rectangles of its rows, which is the same ground.
void print_world(FILE *out, const struct world *world);
