// The layers of a diagram that depend on the planner: the navmesh, or the grid and its search.
#pragma once

#include "cli/svg/storey.h"
#include "cli/svg/svg.h"

// Returns the ground's bounds without a grid's blocked border, which is most of a robot's map.
struct bounds diagram_ground_bounds(const struct world *world);

// Draws the level's ground, and over it the walkable area of one storey.
void diagram_draw_ground(struct svg *svg, const struct storey *storey);

// Draws a grid's cells with their current costs as shades.
void diagram_draw_cells(struct svg *svg, const struct scene *scene);

// These draw the zones' borders with the coarse route, and the wave's numbers.
void diagram_draw_zones(struct svg *svg, const struct scene *scene,
                        const struct nav_explanation *explanation);
void diagram_draw_wave(struct svg *svg, const struct nav_explanation *explanation);
