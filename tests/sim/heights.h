// The witness's own idea of how high the ground is, from the level's triangles, floors and edges.
#pragma once

#include "world/world.h"

// How far above or below anything to stand on a point is, less what a path may cut off a step or a
// hump. It is 0 for a point on the ground.
double height_error_mm(const struct world *world, struct point3 point, int32_t radius_mm);
