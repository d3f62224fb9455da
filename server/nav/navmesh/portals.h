// A second layout of the navmesh, made for sweeping view cones across it (see sweep.h).
#pragma once

#include "nav/navmesh/navmesh.h"

// A portal's `corner` has this value if cells surround the apex, so that rays pass through it.
#define OPEN_VERTEX (UINT32_MAX - 1)

// What lies beyond an edge for someone who enters its cell across it.
struct portal {
    struct point2 apex;
    // The apex's index among the corners, NO_NODE or OPEN_VERTEX.
    uint32_t corner;
    // The portals on either side of the apex, or NO_EDGE at a wall.
    uint32_t right;
    uint32_t left;
    // A dead end is a part of the ground with one way in and no island. If this portal leads into
    // one, the ranks of its cells are the `span` from `first` on. Otherwise that covers all ranks.
    uint32_t first;
    uint32_t span;
};

struct portals {
    // There is one portal for each edge.
    struct portal *items;
    // There is one rank for each cell.
    uint32_t *ranks;
    // A navmesh with prices has many open vertices, so a sweep merges the cones that they split.
    bool merges_cones;
};

// No dead end holds one of the `through_cells`.
void portals_init(struct portals *portals, const struct navmesh *navmesh,
                  const index_array *through_cells);
void portals_finish(struct portals *portals);
