// Keeps the planner's own copies of a world's grids, which give terrain costs and can be repainted.
#pragma once

#include "nav/nav.h"

struct zone_grid;

struct cost_grid {
    const struct world_ground *ground;
    struct zone_grid *grid;
};

// A zeroed struct is empty.
typedef ARRAY(struct cost_grid) cost_grids;

// Copies the grids that have costs, or every grid if `all` is true.
void grids_init(cost_grids *grids, const struct world *world, bool all, bool diagonals);
void grids_finish(cost_grids *grids);
// Rebuilds every zone that a repaint has left stale.
void grids_refresh(cost_grids *grids);

// These implement the functions of nav.h with similar names. Only the extra cost and the last two
// cover every grid, and the rest use the first.
int64_t grids_extra_cost_mm(const cost_grids *grids, const struct point3 *points, size_t count);
bool grids_find_area(const cost_grids *grids, struct bounds *area, struct error *error);
bool grids_paint(cost_grids *grids, struct bounds area, int32_t cost, struct error *error);
int32_t grids_cell_cost(const cost_grids *grids, int32_t column, int32_t row);
bool grids_draw(const cost_grids *grids, int32_t radius_mm, uint64_t seed, struct point3 *point);
size_t grids_memory_bytes(const cost_grids *grids);
void grids_forget_radii(cost_grids *grids);
