// Terrain costs: what a metre costs on each kind of grid cell, in thousandths.
#pragma once

#include "shared/geometry/cost.h"
#include "world/world.h"

enum {
    // How many different costs one grid can have. Kind 0 is for blocked cells.
    COST_KIND_LIMIT = 255,
};

// Returns the cost of a kind of cell, or 0 if that kind is blocked.
int32_t grid_cost(const struct world_grid *grid, uint8_t kind);

// Finds or adds the kind that has this cost, from 0 (blocked) to COST_LIMIT. A loader must get all
// of a grid's kinds from here, or none. Fails if the grid has too many kinds.
bool grid_kind(struct world_grid *grid, int32_t cost, uint8_t *kind, struct error *error);

// Returns true if any kind has a cost other than COST_PLAIN.
bool grid_has_costs(const struct world_grid *grid);
