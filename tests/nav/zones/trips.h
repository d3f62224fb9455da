// Asking a planner for paths between the cells of a generated map.
#pragma once

#include "nav/nav.h"
#include "zones/maps.h"

// Aborts if the bake fails.
struct nav *trip_planner(const struct world *world, struct nav_options options, int32_t radius_mm);

// A cell is given as a point of its column and its row.
static inline struct point3 trip_centre(struct point2 cell)
{
    return (struct point3){cell.x * 1000 + 500, 0, cell.z * 1000 + 500};
}

// At radius 0.
void trip_plan(struct nav *nav, struct point2 from, struct point2 to, bool exact,
               struct nav_path *path);

// In metres of plain ground.
double trip_length(const struct nav_path *path);
double trip_cost(struct nav *nav, const struct nav_path *path);

// The map has an open cell.
struct point2 trip_draw_cell(const struct world_grid *map, uint64_t *random);

// Repaints the cells from `min` up to but not including `end`. Aborts if that fails.
void trip_paint(struct nav *nav, struct point2 min, struct point2 end, int32_t cost);
