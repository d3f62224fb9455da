// Turns a world's ground into triangles on which a character's centre may stand.
//
// Pieces at one height are united, shrunk by the character's radius, and cleared of the static
// objects that reach that floor. What is left is triangulated. For meshes, see mesh_floor.h.
#pragma once

#include "shared/geometry/polygon.h"
#include "world/world.h"

// A constrained Delaunay triangulation of every floor. A zeroed struct is empty.
struct floor_triangles {
    point3_array vertices;
    // Three vertices a triangle, anticlockwise and with some area. Neighbours share the two
    // vertices of their common edge; any other edge is a wall. Floors share no vertex.
    index_array corners;
    // With mesh ground, what gives the heights within each triangle. Otherwise empty.
    ARRAY(struct relief) reliefs;
};

// A world with no room for the radius gives no triangles, which is no error.
bool floors_triangulate(const struct world *world, int32_t radius_mm,
                        struct floor_triangles *triangles, struct error *error);

void floor_triangles_finish(struct floor_triangles *triangles);
