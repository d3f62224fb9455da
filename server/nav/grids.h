// A world's grids as a planner holds them: for their costs, and to be repainted.
#pragma once

#include "nav/nav.h"

struct zone_grid;

struct held_grid {
    const struct world_ground *ground;
    struct zone_grid *grid;
};

// All zeros is an empty one.
typedef ARRAY(struct held_grid) held_grids;

// Holds those that have costs, or with `all` every one.
void grids_init(held_grids *grids, const struct world *world, bool all, bool diagonals);
void grids_finish(held_grids *grids);

// The rest are nav.h's functions of like names. All but the cost are for the first grid.
int64_t grids_toll_mm(const held_grids *grids, const struct point3 *points, size_t count);
void grids_prepare(held_grids *grids, int32_t radius_mm, const struct nav_options *options);
bool grids_find_area(const held_grids *grids, struct bounds *area, struct error *error);
bool grids_paint(held_grids *grids, struct bounds area, int32_t cost, struct error *error);
int32_t grids_cell_cost(const held_grids *grids, int32_t column, int32_t row);
bool grids_draw(const held_grids *grids, int32_t radius_mm, uint64_t seed, struct point3 *point);
struct nav_report grids_report(const held_grids *grids, int32_t radius_mm);
size_t grids_memory_bytes(const held_grids *grids);
void grids_forget_radii(held_grids *grids);
