// What a sweep needs to know of the navmesh beyond its triangles (see sweep.h). A portal is an edge
// as someone sees it who enters its cell across it.
#pragma once

#include "nav/navmesh/navmesh.h"

// This stands for the node of a vertex that cells surround, so that rays pass through it.
#define OPEN_VERTEX (UINT32_MAX - 1)

enum {
    NO_WAY_OUT = 3
};

// A dead end is a part of the ground with one way in and no island. The cells are ranked so that
// those of each dead end are consecutive.
struct portal_cell {
    uint32_t rank;
    // The dead end behind the cell's edge number `way_out` has this many ranks, from the cell's on.
    uint32_t span : 27;
    uint32_t way_out : 2;
    // Bit i is set if sight ends at the cell's edge number i, although that is no wall.
    uint32_t closed : 3;
};

struct portals {
    ARRAY(struct portal_cell) cells;
    // For each vertex, its index among the corners, NO_NODE or OPEN_VERTEX.
    index_array nodes;
    // A navmesh with prices has many open vertices, so a sweep merges the cones that they split.
    bool merges_cones;
};

// No dead end holds one of the `through_cells`.
void portals_init(struct portals *portals, const struct navmesh *navmesh,
                  const index_array *through_cells);
void portals_finish(struct portals *portals);
