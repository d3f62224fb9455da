// Terrain costs: what a metre costs on each kind of grid cell, in thousandths.
#pragma once

#include "shared/geometry/cost.h"
#include "world/world.h"

enum {
    // How many different costs one grid can have. Kind 0 is for blocked cells.
    COST_KIND_LIMIT = 255,
};

// The cost of a kind of cell, or 0 if it is blocked.
int32_t grid_cost(const struct world_grid *grid, uint8_t kind);

// Finds or adds the kind with this cost, from 0 (blocked) to COST_LIMIT. A loader that uses it
// takes all its kinds from here. Fails if the grid has no kind left.
bool grid_kind(struct world_grid *grid, int32_t cost, uint8_t *kind, struct error *error);

// Does any kind cost something other than 1?
bool grid_has_costs(const struct world_grid *grid);
