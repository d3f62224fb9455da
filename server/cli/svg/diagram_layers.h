// The ground in a picture: as the world gives it, and over that what the planner finds walkable.
#pragma once

#include "cli/svg/svg.h"
#include "scene/scene.h"

// Leaves out the blocked border of a grid, which is most of a robot's map.
struct bounds diagram_ground_bounds(const struct world *world);

// The radius must be prepared.
void diagram_draw_ground(struct svg *svg, const struct scene *scene, int32_t radius_mm);

// The cells as they now stand, shaded by their costs.
void diagram_draw_cells(struct svg *svg, const struct scene *scene);

// The zones' borders and the coarse route, or the wave's numbers.
void diagram_draw_zones(struct svg *svg, const struct scene *scene,
                        const struct nav_explanation *explanation);
void diagram_draw_wave(struct svg *svg, const struct nav_explanation *explanation);
