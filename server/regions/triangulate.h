// Cuts a region into triangles.
#pragma once

#include "regions/region.h"
#include "shared/base/error.h"
#include "world/mesh_ground.h"

// A constrained Delaunay triangulation of some floors. A zeroed struct is empty.
struct floor_triangles {
    point3_array vertices;
    // Three vertices a triangle, anticlockwise and with some area. Neighbours share the two
    // vertices of their common edge; any other edge is a wall. Floors share no vertex.
    index_array corners;
    // With mesh ground, what gives the heights within each triangle. Otherwise empty.
    listed_reliefs reliefs;
    // Some of the reliefs list runs of this.
    box_array facets;
};

void floor_triangles_finish(struct floor_triangles *triangles);

// Appends the region's constrained Delaunay triangulation at height `y`. Equal points become one
// vertex, and a point on another ring's edge splits that edge. Fails if two edges cross.
bool triangulate_region(const struct region *region, int32_t y, struct floor_triangles *triangles,
                        struct error *error);
