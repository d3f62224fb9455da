// Answers questions about a closed boundary that a detour has traced.
#pragma once

#include "nav/obstacles/detour.h"

// After DETOUR_CUT_OFF, finds the reachable place that is nearest to a point beyond the boundary.
bool boundary_nearest(const struct detour *detour, struct world_view *view, struct point2 point,
                      struct place *place);

// After DETOUR_CUT_OFF, gives a rectangle such that the objects that meet it keep `start` from all
// of `wanted` that lies beyond the boundary.
struct bounds boundary_blockers(const struct detour *detour, struct world_view *view,
                                struct point2 start, struct bounds wanted);
