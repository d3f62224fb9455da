// A grid as a terrain, so that objects on it are passed by the same code as on any other ground.
#pragma once

#include "nav/budget.h"
#include "nav/terrain.h"
#include "nav/zones/lattice.h"

struct grid_terrain {
    struct terrain terrain;
    struct lattice lattice;
    int32_t y;
    // The terrain's functions spend from this budget.
    struct budget *budget;
};

// It keeps no state of its own, and so follows the lattice's cells as they are repainted.
struct grid_terrain grid_terrain_of(const struct lattice *lattice, int32_t y,
                                    struct budget *budget);
