#include "world/costs.h"

#include <assert.h>

int32_t grid_cost(const struct world_grid *grid, uint8_t kind)
{
    if (kind == 0) {
        return 0;
    }
    return kind <= grid->costs.count ? grid->costs.items[kind - 1] : COST_PLAIN;
}

bool grid_kind(struct world_grid *grid, int32_t cost, uint8_t *kind, struct error *error)
{
    assert(cost >= 0 && cost <= COST_LIMIT);
    *kind = 0;
    if (cost == 0) {
        return true;
    }
    size_t index = 0;
    while (index < grid->costs.count && grid->costs.items[index] != cost) {
        index++;
    }
    if (index == COST_KIND_LIMIT) {
        return error_set(error, "a grid may have at most %d different costs", COST_KIND_LIMIT);
    }
    if (index == grid->costs.count) {
        ARRAY_PUSH(grid->costs, cost);
    }
    *kind = (uint8_t)(index + 1);
    return true;
}

bool grid_has_costs(const struct world_grid *grid)
{
    for (size_t i = 0; i < grid->costs.count; i++) {
        if (grid->costs.items[i] != COST_PLAIN) {
            return true;
        }
    }
    return false;
}
