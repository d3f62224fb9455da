// Bakes the zones of every level, and rebuilds those that a change touches.
//
// A zone depends only on the cells, so a rebuilt hierarchy is the same as a fresh one.
#pragma once

#include "nav/zones/zone.h"

struct bake_progress {
    // May be NULL.
    void (*report)(void *context, const char *stage, int percent);
    void *context;
};

// The map and the prices must outlive the hierarchy.
void hierarchy_init(struct hierarchy *hierarchy, const struct cell_map *map,
                    const struct prices *prices, bool diagonals, struct bake_progress progress);
void hierarchy_finish(struct hierarchy *hierarchy);

// Call this after the cells in `changed` did.
void hierarchy_rebuild(struct hierarchy *hierarchy, struct cell_rect changed);

struct hierarchy_totals {
    size_t zones;
    // At level 0, counting twins once.
    size_t portals;
    size_t islands;
    size_t bytes;
};

struct hierarchy_totals hierarchy_totals(const struct hierarchy *hierarchy);
