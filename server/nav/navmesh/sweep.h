// Finds what can be seen from a place, by pushing view cones across cells.
//
// A cone that enters a cell leaves by one of the other two edges, or is split by the vertex between
// them, which is then in sight. A ray stops at the first wall vertex that it touches: what lies
// straight behind is reached through that corner.
#pragma once

#include "nav/navmesh/portals.h"

// The headings from `right` anticlockwise to `left`, less than half a turn.
struct cone {
    struct point2 right;
    struct point2 left;
    // The portal that it goes through.
    uint32_t edge;
    // The left ray is part of the cone. The right one never is.
    bool left_included;
};

typedef ARRAY(struct cone) cone_array;

// A zeroed struct is empty.
struct sweep {
    // The corners in sight. A few may be listed twice.
    index_array nodes;
    // The cells that hold the place.
    index_array home_cells;
    // If asked for, each cone as it entered a cell.
    cone_array cones;
    // The cones that came to one of the request's `stops`.
    cone_array stopped;
    cone_array pending;
    cone_array waiting;
};

struct sweep_request {
    struct place from;
    // Dead ends that do not hold this cell are left out. NO_CELL leaves out none.
    uint32_t towards_cell;
    bool keep_cones;
    // A place on an edge or at a vertex then sees only what lies through its own cell.
    bool from_one_cell;
    // Unless this is NULL, cones go no farther when they enter a cell c with stops[c] < stops[c +
    // 1].
    const uint32_t *stops;
    // If this is set, it is asked about each new cone, and one that it refuses is not followed.
    bool (*wants)(const void *context, const struct cone *cone);
    const void *context;
};

void sweep_run(struct sweep *sweep, const struct navmesh *navmesh, const struct portals *portals,
               struct sweep_request request);
void sweep_finish(struct sweep *sweep);

struct cell_point {
    struct point2 at;
    uint32_t node;
    uint32_t cell;
    // 1 + the index of the cell's entry before this one, or 0.
    uint32_t earlier;
};

// A set of points that are not vertices, indexed by the cells that hold them. A zeroed struct is
// empty.
struct cell_points {
    // For each cell, 1 + the index of its latest entry, or 0.
    uint32_t *latest;
    ARRAY(struct cell_point) entries;
    index_array cells;
};

void cell_points_add(struct cell_points *cell_points, const struct navmesh *navmesh,
                     struct place place, uint32_t node);
void cell_points_clear(struct cell_points *cell_points);
void cell_points_finish(struct cell_points *cell_points);

// Appends the nodes of the points in sight to `sweep->nodes`. The sweep must have kept its cones.
void sweep_add_cell_points(struct sweep *sweep, const struct cell_points *cell_points,
                           struct point2 from);
