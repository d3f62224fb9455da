#include "nav/zones/extra_cost.h"

#include "nav/zones/line_cost.h"

int64_t extra_cost_on_grid(const struct zone_grid *grid, int32_t y, const struct point3 *points,
                           size_t count)
{
    const struct lattice lattice = {
        .cells = &grid->cells,
        .prices = &grid->prices,
        .grid_origin = grid->origin,
        .cell_mm = grid->cell_mm,
    };
    int64_t extra_cost = 0;
    for (size_t i = 1; i < count; i++) {
        if (points[i - 1].y == y && points[i].y == y) {
            struct point2 from = plan_of(points[i - 1]);
            struct point2 to = plan_of(points[i]);
            extra_cost += line_cost(&lattice, from, to) - line_cost_at(from, to, COST_PLAIN);
        }
    }
    return extra_cost;
}
