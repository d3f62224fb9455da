// A 3D level as its file gives it: triangles in whole millimetres, and how to read them.
//
// This is all that is stored of a mesh. Where one can walk on it is in mesh_ground.h.
#pragma once

#include "shared/geometry/geometry.h"

enum {
    // This limit on the size of mesh ground along each axis keeps products of lengths within 64
    // bits.
    MESH_EXTENT_LIMIT_MM = 30 * 1000 * 1000,
    MESH_DEFAULT_SLOPE_MDEG = 45000,
    MESH_DEFAULT_CLIMB_MM = 400,
};

enum byte_order {
    BYTES_UNORDERED,
    BYTES_LITTLE_ENDIAN,
    BYTES_BIG_ENDIAN,
};

struct world_mesh {
    // Each triangle has three corners, anticlockwise as seen from its front. The front of a
    // double-sided face is its upper side.
    point3_array corners;
    // For each triangle, whether it is double-sided.
    ARRAY(bool) double_sided;
    // For each triangle, what a metre on it costs, where 0 is no ground. It may be empty.
    ARRAY(int32_t) costs;
    // These are the steepest floor, and the highest step.
    int32_t slope_mdeg;
    int32_t climb_mm;
    // Ledges up to this high get drops. It is 0 for none.
    int32_t drop_mm;
    // Every triangle of a ready-made navmesh is ground, and keeps `inset_mm` from walls already.
    bool is_navmesh;
    int32_t inset_mm;
    // The triangles of a heightmap lie within this of its samples. It is 0 for any other mesh.
    int32_t tolerance_mm;
    // These say how much of a heightmap is too steep, and how it was read. Neither is stored.
    int32_t steep_percent;
    enum byte_order byte_order;
    // Release 0.1 may have found other vertices in the mesh's file. This is not stored.
    bool was_misread;
    // mesh_measure sets these two.
    struct point3 min;
    struct point3 max;
};

// Accepts NULL.
void mesh_destroy(struct world_mesh *mesh);

// The mesh must have a triangle.
void mesh_measure(struct world_mesh *mesh);

static inline size_t mesh_triangle_count(const struct world_mesh *mesh)
{
    return mesh->corners.count / 3;
}

static inline struct bounds mesh_bounds(const struct world_mesh *mesh)
{
    return (struct bounds){xz_of(mesh->min), xz_of(mesh->max)};
}
