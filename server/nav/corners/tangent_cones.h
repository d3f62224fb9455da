// Visits the ground from which each node is in sight at a tangent. That is the node's view cones,
// cut down to its tangents, in each cell that they enter.
//
// The cones are too many to keep, so each visit sweeps for them again.
#pragma once

#include "nav/corners/labels.h"

// The headings from `right` to `left`, both included, as seen from the node. An entrance sees the
// whole of its own cells, and two zero headings stand for that.
struct tangent_cone {
    uint32_t node;
    uint32_t cell;
    struct point2 apex;
    struct point2 right;
    struct point2 left;
    // The solid lies on this side for a path that comes from the cone. An entrance has none.
    enum side solid;
};

struct cone_visit {
    const struct graph_source *source;
    const struct graph *graph;
    const struct workers *workers;
    const char *stage;
    // Several threads call this at once, but one of them takes all the cones of a node.
    void (*take)(void *context, const struct tangent_cone *cone);
    void *context;
};

// Returns false, and stops soon, if there are more than `limit` cones.
bool tangent_cones_visit(const struct cone_visit *visit, size_t limit);

// Returns the approach from the cone that leaves the most taut edges.
struct approach tangent_cone_way_in(const struct tangent_cone *cone);
// Returns the approach that goes straight on into the cone, along its ray nearest to the solid.
struct approach tangent_cone_way_out(const struct tangent_cone *cone);

// Returns a rectangle round the part of the cone's cell that is in the cone.
struct bounds tangent_cone_bounds(const struct tangent_cone *cone, const struct navmesh *navmesh);
