// Ground from a 3D level: where one can walk in plan, and how high that is. All of it is flat
// arrays of integers, so it needs no importer once it is made.
//
// A surface is what Recast left walkable after one amount of erosion, as convex patches. Their
// heights come from the level's own triangles. A convex patch cannot lie both on a triangle and
// beneath it, so a patch's ground is simply the highest of the triangles that it lists.
#pragma once

#include "shared/base/indices.h"
#include "world/box_tree.h"

#define MESH_WALL UINT32_MAX

enum {
    // Along each axis. It keeps products of lengths within 64 bits.
    MESH_EXTENT_LIMIT_MM = 30 * 1000 * 1000
};

// Anticlockwise as seen from its front.
struct mesh_triangle {
    struct point3 corners[3];
};

struct mesh_side {
    struct point2 from;
    uint32_t patch;
    // The same side as the neighbouring patch has it, or MESH_WALL.
    uint32_t twin;
};

struct mesh_patch {
    // A run of the surface's sides, anticlockwise.
    uint32_t first_side;
    uint32_t side_count;
    // A run of the surface's facets, which is one tree.
    uint32_t first_facet;
    uint32_t facet_count;
    // The height of a patch with no facets, which is level.
    int32_t y;
};

struct mesh_surface {
    // How far it keeps from walls and ledges: a whole number of voxels.
    int32_t erosion_mm;
    ARRAY(struct mesh_side) sides;
    ARRAY(struct mesh_patch) patches;
    // Each is one of the mesh's triangles, which is ground only within the entry's bounds.
    box_array facets;
};

struct world_mesh {
    // A voxel's width and height, and the highest step.
    int32_t cell_mm;
    int32_t cell_height_mm;
    int32_t climb_mm;
    struct bounds bounds;
    // The level's triangles that can be ground, and a tree of them.
    ARRAY(struct mesh_triangle) triangles;
    box_array triangle_tree;
    // For side j of triangle i, at 3i + j, the same side of its neighbour, or MESH_WALL. Only
    // triangles with nothing to step onto above them have any, so one who crosses stays on top.
    index_array twins;
    // The rest of its triangles, which are steep, face down or are buried. They are only for
    // drawing.
    ARRAY(struct mesh_triangle) walls;
    // By rising erosion, from none.
    ARRAY(struct mesh_surface) surfaces;
    // The patches of the first surface.
    box_array patch_tree;
};

// Accepts NULL.
void mesh_destroy(struct world_mesh *mesh);

// The most eroded surface that a radius, rounded up to whole voxels, can start from.
const struct mesh_surface *mesh_surface_for(const struct world_mesh *mesh, int32_t radius_mm);

// How much more than the radius may lie between a surface and the rim of the level's own floor.
static inline int32_t mesh_fringe_mm(const struct world_mesh *mesh)
{
    return 4 * mesh->cell_mm;
}

// How far above or below the ground a path may run. Stairs whose steps are no higher pass for a
// ramp.
static inline int32_t mesh_tolerance_mm(const struct world_mesh *mesh)
{
    return mesh->cell_height_mm + mesh->cell_height_mm / 4;
}

static inline struct point2 mesh_side_end(const struct mesh_surface *surface, uint32_t side)
{
    const struct mesh_patch *patch = &surface->patches.items[surface->sides.items[side].patch];
    bool is_last = side + 1 == patch->first_side + patch->side_count;
    return surface->sides.items[is_last ? patch->first_side : side + 1].from;
}

struct bounds mesh_patch_bounds(const struct mesh_surface *surface, const struct mesh_patch *patch);

// Fills an empty array with a tree of the surface's patches.
void mesh_index_patches(const struct mesh_surface *surface, box_array *tree);

// The heights of a patch. Flat ground has one too, with only its `y`.
struct relief {
    const struct world_mesh *mesh;
    struct box_run facets;
    int32_t y;
};

struct relief mesh_relief(const struct world_mesh *mesh, const struct mesh_surface *surface,
                          const struct mesh_patch *patch);

// The highest of the triangles that are ground at a point, and its height. Returns MESH_WALL, and
// leaves `*y` alone, if there is none.
uint32_t relief_triangle(const struct relief *relief, struct point2 point, int32_t *y);
// Where no facet covers the point, the nearest one gives the height.
int32_t relief_height(const struct relief *relief, struct point2 point);

// Finds the floor over or under a point that is nearest to it in height. A floor reaches as far as
// the level's triangles do, a little beyond what is walkable. A point that is within a step of a
// triangle belongs to it even where no one can stand, as under a low roof. A tie goes to the lower.
bool mesh_floor_near(const struct world_mesh *mesh, struct point3 point, int32_t *y);
