// The cost graph: the corner graph of a world with costs, in which a route is a cheapest path.
//
// It has the corner graph's nodes, with the same numbers, and then a node for each vertex on a
// boundary. Every edge on the ground stays within one price, since sight ends at a boundary. A path
// may bend either way at a boundary, so the number of edges would grow with the square of those
// nodes. A node is therefore joined only to the nearest of them in each narrow sector round it.
#pragma once

#include "nav/corners/corner_bake.h"
#include "nav/corners/ellipse.h"
#include "nav/costs/measure.h"

struct cost_graph {
    const struct corner_bake *bake;
    // In these portals a boundary is a wall, and each of its vertices is a corner.
    struct portals portals;
    struct graph graph;
    // Exactly one of `labels` and `landmarks` is filled.
    struct labels labels;
    struct landmarks landmarks;
    // The navmesh's vertex for each node from the first that the corner graph lacks.
    index_array vertices;
    // No ground and no link costs less than this.
    int32_t least_price;
    // No boundary is much longer than this.
    int32_t spacing_mm;
    // These are as in `struct corner_bake`.
    struct file_mapping mapping;
    bool from_cache;
};

// The bake's navmesh must have prices. Returns NULL with the cause in `error`.
struct cost_graph *cost_graph_create(const struct corner_bake *bake,
                                     const struct nav_options *options, struct error *error);
// Accepts NULL.
void cost_graph_destroy(struct cost_graph *costs);
size_t cost_graph_memory_bytes(struct cost_graph *costs);

// Returns a node's vertex if the node is on a boundary, and otherwise NULL.
static inline const struct navmesh_vertex *cost_graph_vertex(const struct cost_graph *costs,
                                                             uint32_t node)
{
    size_t first = costs->bake->graph.node_count;
    return node < first ? NULL
                        : &costs->bake->navmesh.vertices.items[costs->vertices.items[node - first]];
}

// Can a cheapest path pass a node with this heading?
static inline bool cost_graph_is_tangent(const struct cost_graph *costs, uint32_t node,
                                         struct point2 heading)
{
    return node >= costs->graph.corner_count ||
           corner_side(&costs->graph.nodes.items[node].corner, heading) != SIDE_NONE;
}

// Sweeps for the nodes that a place sees from within its own cell, across ground of that cell's
// price. Dead ends that have no boundary and do not hold `towards_cell` are left out, and so is
// much of what lies outside the ellipse, unless that is NULL.
void cost_graph_sweep(const struct cost_graph *costs, struct sweep *sweep, struct place place,
                      uint32_t towards_cell, const struct ellipse *ellipse);

// Only a short leg over costly ground gains much by leaving that ground before its end.
static inline bool cost_graph_may_refract(const struct cost_graph *costs, int64_t length,
                                          int32_t price)
{
    return price > costs->least_price && length < (int64_t)costs->spacing_mm * 2 * COST_PER_MM;
}

// Returns the cost of the way from a point to a node that it sees across ground of one price. Near
// a boundary, that way may leave the costly side before it gets to the node.
static inline int64_t cost_graph_sight_cost(const struct cost_graph *costs, struct point2 point,
                                            uint32_t node, int32_t price)
{
    int64_t length = cost_between(point, costs->graph.nodes.items[node].corner.at);
    const struct navmesh_vertex *vertex = cost_graph_vertex(costs, node);
    if (vertex && cost_graph_may_refract(costs, length, price)) {
        return boundary_refract(&costs->bake->navmesh, vertex, point, price).cost;
    }
    return cost_at_price(length, price);
}
