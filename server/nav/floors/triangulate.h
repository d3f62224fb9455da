// Cuts a region into triangles.
#pragma once

#include "nav/floors/floors.h"
#include "nav/floors/region.h"

// Appends the region's constrained Delaunay triangulation at height `y`. Equal points become one
// vertex, and a point on another ring's edge splits that edge. Fails if two edges cross.
bool triangulate_region(const struct region *region, int32_t y, struct floor_triangles *triangles,
                        struct error *error);
