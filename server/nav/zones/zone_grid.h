// A grid that can be repainted, with its zones for each size of character.
#pragma once

#include "nav/zones/hierarchy.h"
#include "nav/zones/zone_router.h"

// What all radii with one span share.
struct zone_layer {
    int32_t span;
    // Unused at span 1, where the nodes are the grid's own cells.
    struct cell_map eroded;
    struct hierarchy hierarchy;
};

struct zone_grid {
    struct point2 origin;
    int32_t cell_mm;
    bool diagonals;
    struct cell_map cells;
    struct cost_table prices;
    ARRAY(struct zone_layer *) layers;
    // The snapshots that have yet to copy some of it.
    ARRAY(struct grid_snapshot *) snapshots;
};

// Copies the cells. No side of the grid exceeds ZONES_SIDE_LIMIT.
struct zone_grid *zone_grid_create(const struct world_grid *source, bool diagonals);
void zone_grid_destroy(struct zone_grid *grid);

// Bakes for a radius, unless one of the same span has been baked.
void zone_grid_prepare(struct zone_grid *grid, int32_t radius_mm, struct bake_progress progress);
void zone_grid_forget_radii(struct zone_grid *grid);

// NULL until the radius is prepared.
struct zone_layer *zone_grid_layer(const struct zone_grid *grid, int32_t radius_mm);
struct lattice zone_grid_lattice(const struct zone_grid *grid, int32_t radius_mm);

// Gives the cells of a rectangle in the grid one cost, where 0 blocks, and rebuilds the zones that
// this touches if they are few. Otherwise they are left stale. Fails, and changes nothing, if the
// grid would have too many different costs.
bool zone_grid_paint(struct zone_grid *grid, struct cell_rect rect, int32_t cost,
                     struct error *error);

size_t zone_grid_bytes(const struct zone_grid *grid);
