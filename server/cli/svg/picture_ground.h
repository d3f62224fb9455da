// The ground in a picture: as the world gives it, and over that what the planner finds walkable.
#pragma once

#include "cli/svg/svg.h"
#include "scene/scene.h"

// Leaves out the blocked border of a grid, which is most of a robot's map.
struct bounds picture_ground_bounds(const struct world *world);

// The radius must be prepared.
void picture_draw_ground(struct svg *svg, const struct scene *scene, int32_t radius_mm);
