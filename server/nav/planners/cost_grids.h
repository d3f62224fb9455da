// Keeps the planner's own copy of the grid that zones or the wave serve, which can be repainted.
#pragma once

#include "nav/nav.h"

struct zone_grid;

struct cost_grid {
    const struct world_ground *ground;
    struct zone_grid *grid;
};

// It holds that one grid, or none if the corner planner serves the world.
typedef ARRAY(struct cost_grid) cost_grids;

// Copies the world's only grid, and gives its cells the costs of the areas on them.
void grids_init(cost_grids *grids, const struct world *world, bool diagonals);
void grids_finish(cost_grids *grids);
// Rebuilds every zone that a repaint has left stale.
void grids_refresh(cost_grids *grids);

// These implement the functions of nav.h with similar names. All but the last two need the grid.
bool grids_have_costs(const cost_grids *grids);
int64_t grids_extra_cost_mm(const cost_grids *grids, const struct point3 *points, size_t count);
bool grids_find_area(const cost_grids *grids, struct bounds *area, struct error *error);
bool grids_paint(cost_grids *grids, struct bounds area, int32_t cost, struct error *error);
int32_t grids_cell_cost(const cost_grids *grids, int32_t column, int32_t row);
bool grids_draw(const cost_grids *grids, int32_t radius_mm, uint64_t seed, struct point3 *point);
size_t grids_memory_bytes(const cost_grids *grids);
void grids_forget_radii(cost_grids *grids);
