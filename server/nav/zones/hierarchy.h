// Bakes the zones of every level, and rebuilds those that a change touches.
//
// A zone depends only on the cells, so a rebuilt hierarchy is the same as a fresh one.
#pragma once

#include "nav/budget.h"
#include "nav/zones/zone_maker.h"

struct bake_progress {
    // May be NULL.
    void (*report)(void *user_data, const char *stage, int percent);
    void *user_data;
};

// The map and the costs must outlive the hierarchy.
void hierarchy_init(struct hierarchy *hierarchy, const struct cell_map *map,
                    const struct cost_table *prices, bool diagonals, struct bake_progress progress);
void hierarchy_finish(struct hierarchy *hierarchy);

// Marks as stale the zones that the changed cells affect. Call this after the cells have changed.
void hierarchy_invalidate(struct hierarchy *hierarchy, struct cell_rect changed);

// Returns the number of stale zones. No zone may be read until that is 0.
size_t hierarchy_stale_count(const struct hierarchy *hierarchy);

// Rebuilds the stale zones. If the budget stops this, any later call carries on from there.
void hierarchy_refresh(struct hierarchy *hierarchy, struct zone_maker *maker,
                       struct budget *budget);
// Rebuilds the stale zones with no budget.
void hierarchy_refresh_now(struct hierarchy *hierarchy);

// A copy begins with no zones. Until it ends, the source copies each zone that is about to change.
void hierarchy_begin_copy(struct hierarchy *copy, struct hierarchy *source,
                          const struct cell_map *map, const struct cost_table *prices);
// Does nothing if the copy has that zone already.
void hierarchy_copy_zone(struct hierarchy *copy, const struct hierarchy *source, int level,
                         size_t index);
void hierarchy_end_copy(const struct hierarchy *copy, struct hierarchy *source);

struct hierarchy_totals {
    size_t zones;
    // The portals of level 0, where a portal and its twin count as one.
    size_t portals;
    size_t islands;
    size_t bytes;
};

struct hierarchy_totals hierarchy_totals(const struct hierarchy *hierarchy);
