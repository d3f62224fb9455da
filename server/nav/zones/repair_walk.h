// Repairs a detour's walk without pulling it tight, which would drag it off a road.
//
// The walk's crossings are rounded to the millimetre, so one may lie just inside a solid, and a leg
// that ends at one may shave a corner that the true line only touched.
#pragma once

#include "nav/obstacles/view.h"

// Replaces `points` with the walk, its crossings moved out and the shaved corners put in. Returns
// false if a leg is still blocked. The terrain is level.
bool repair_walk(struct world_view *view, const waypoint_array *walk, point2_array *points);
