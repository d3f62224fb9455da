// Measures what a straight leg costs on a navmesh that has prices.
#pragma once

#include "nav/costs/boundaries.h"
#include "nav/links/links.h"
#include "nav/navmesh/walk.h"

struct leg_measure {
    // The cost is COST_INFINITE if something is in the way. It counts the length in plan.
    int64_t cost;
    // The mean price of the ground under the leg.
    int32_t price;
    // A cell that holds the leg's end.
    uint32_t cell;
};

// Measures the leg from a place to a point. `to_cell` is a cell on whose floor the leg must end, or
// NO_CELL. It leaves the cells that the leg passes in `exits`, and spends from the view's budget.
struct leg_measure measure_leg(struct world_view *view, struct place from, struct point2 to,
                               uint32_t to_cell, cell_exits *exits);

// Returns what a metre of a link costs. The step across a margin costs what its ground does.
int32_t measure_link_price(const struct navmesh *navmesh, const struct links *links, uint32_t link);

// A leg along a link counts its length in 3D, so that a ladder has a cost too.
static inline int64_t measure_on_link(struct point3 from, struct point3 to, int32_t price)
{
    return cost_at_price(distance3_mm(from, to) * COST_PER_MM, price);
}

// Returns the mean price under a leg of a finished path. Its points may have been rounded into a
// margin, and it may start off the ground, which then has the plain cost.
int32_t measure_mean_price(struct world_view *view, struct point3 from, struct point3 to,
                           cell_exits *exits);
