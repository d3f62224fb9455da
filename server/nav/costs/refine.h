// Makes a path on ground with costs cheaper, and keeps its ends and its links.
//
// A route through the cost graph crosses boundaries only at their vertices. Refining moves each
// crossing along its boundary to the best point, and drops the bends that save nothing:
//
//     a                     a
//      \   costly            |  costly
//     --o------o--   =>   --o-x----o--
//        `-.   cheap           `-.  cheap
//           b                     b
//
// Every change is measured on the navmesh, and is kept only if it is clear and cheaper.
#pragma once

#include "nav/costs/cost_graph.h"

struct bend {
    struct waypoint waypoint;
    // The leg that arrives here.
    int64_t cost;
    int32_t price;
    // The bend is at this vertex of the navmesh, or just beside it. It may be NULL.
    const struct navmesh_vertex *vertex;
    // The bend is on this boundary or, at a vertex, this is the first of those that leave it. It is
    // NO_EDGE for a bend that is on none.
    uint32_t edge;
};

typedef ARRAY(struct bend) bend_array;

// Set `costs`, and zero the rest.
struct refiner {
    const struct cost_graph *costs;
    struct world_view *view;
    const struct navmesh *navmesh;
    // A change that saves less than this is not worth measuring.
    int64_t least_gain;
    bend_array bends;
    bend_array spare;
    cell_exits exits;
};

// Refines a path that is clear in the view, and returns its cost. The waypoints on boundaries come
// back with `is_fixed` set.
int64_t refine(struct refiner *refiner, struct world_view *view, waypoint_array *path);

// Does the same, with fewer walks, for a route that has come straight from the cost graph.
int64_t refine_route(struct refiner *refiner, struct world_view *bare, waypoint_array *route);

void refiner_finish(struct refiner *refiner);
