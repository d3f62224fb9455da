// A boundary is an edge of the navmesh between two cells with different costs. This module finds
// the point at which a cheapest path crosses one, by Snell's law.
#pragma once

#include "nav/navmesh/navmesh.h"
#include "nav/waypoint.h"

struct boundary {
    struct point2 from;
    struct point2 to;
    int32_t left_price;
    int32_t right_price;
};

// Weighs a length, in the unit of cost_between, by a price in thousandths.
static inline int64_t cost_at_price(int64_t length, int32_t price)
{
    return length * price / COST_PLAIN;
}

static inline bool is_boundary(const struct navmesh *navmesh, uint32_t edge)
{
    uint32_t twin = navmesh->edges[edge].twin;
    return twin != NO_EDGE && navmesh->prices[edge / 3] != navmesh->prices[twin / 3];
}

static inline struct boundary boundary_of(const struct navmesh *navmesh, uint32_t edge)
{
    struct wall side = navmesh_wall(navmesh, edge);
    return (struct boundary){side.from, side.to, navmesh->prices[edge / 3],
                             navmesh->prices[navmesh->edges[edge].twin / 3]};
}

static inline uint32_t boundary_from(const struct navmesh *navmesh, uint32_t edge)
{
    while (edge != NO_EDGE && !is_boundary(navmesh, edge)) {
        edge = navmesh_fan_next(navmesh, edge);
    }
    return edge;
}

// These two list the boundaries that leave a vertex, and return NO_EDGE after the last.
static inline uint32_t boundary_first(const struct navmesh *navmesh,
                                      const struct navmesh_vertex *vertex)
{
    return boundary_from(navmesh, vertex->first_edge);
}

static inline uint32_t boundary_next(const struct navmesh *navmesh, uint32_t edge)
{
    return boundary_from(navmesh, navmesh_fan_next(navmesh, edge));
}

// A way to a vertex that leaves costly ground early, and then follows a boundary on its cheap side.
struct refraction {
    int64_t cost;
    // The way turns on this boundary, this far from the vertex. It is NO_EDGE for a straight way.
    uint32_t edge;
    int64_t along_mm;
};

// Finds the cheapest such way from a point that sees the vertex across ground of one price.
struct refraction boundary_refract(const struct navmesh *navmesh,
                                   const struct navmesh_vertex *vertex, struct point2 point,
                                   int32_t price);

// The far end of a leg, and the price of the ground under that leg.
struct priced_end {
    struct point2 at;
    int32_t price;
};

// Returns the point of a boundary through which two legs cost the least together.
struct point2 boundary_best_crossing(const struct boundary *boundary,
                                     const struct priced_end ends[2]);

// Returns the small move that puts a point of a boundary plainly on its cheap side. A leg along the
// boundary itself would be on either side once its points are rounded.
struct point2 boundary_clearance(const struct boundary *boundary);
