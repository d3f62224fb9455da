// Ground from a 3D level: where a character can walk in the X-Z plane, and at what height. It is
// stored as flat arrays of integers, so using it needs no importer.
//
// A surface is what Recast left walkable after one amount of erosion, as convex patches. Their
// heights come from the level's own triangles. A convex patch cannot lie both on a triangle and
// beneath it, so a patch's ground is simply the highest of the triangles that it lists. Recast's
// detail mesh is not used, because its heights can be a metre off.
#pragma once

#include "shared/base/indices.h"
#include "world/box_tree.h"

#define MESH_WALL UINT32_MAX

enum {
    // This limit on a mesh's size along each axis keeps products of lengths within 64 bits.
    MESH_EXTENT_LIMIT_MM = 30 * 1000 * 1000
};

// The corners run anticlockwise as seen from the triangle's front.
struct mesh_triangle {
    struct point3 corners[3];
};

struct mesh_side {
    struct point2 from;
    uint32_t patch;
    // The twin is the index of the neighbouring patch's copy of this side, or MESH_WALL.
    uint32_t twin;
};

struct mesh_patch {
    // The patch's sides are consecutive in the surface's array, and run anticlockwise.
    uint32_t first_side;
    uint32_t side_count;
    // The patch's facets are consecutive too, and form one box tree.
    uint32_t first_facet;
    uint32_t facet_count;
    // A patch with no facets is level, at this height.
    int32_t y;
};

struct mesh_surface {
    // The surface keeps this far from walls and ledges. It is a whole number of voxels.
    int32_t erosion_mm;
    ARRAY(struct mesh_side) sides;
    ARRAY(struct mesh_patch) patches;
    // A facet names one of the mesh's triangles, which is ground only within the facet's bounds.
    box_array facets;
};

struct world_mesh {
    // These are a voxel's width and height, and the highest step that a character can climb.
    int32_t cell_mm;
    int32_t cell_height_mm;
    int32_t climb_mm;
    struct bounds bounds;
    // These are the level's triangles that can be ground, and a box tree of them.
    ARRAY(struct mesh_triangle) triangles;
    box_array triangle_tree;
    // Item 3i + j is the neighbouring triangle's copy of side j of triangle i, or MESH_WALL. Only
    // triangles with no step above them have twins, so crossing a side always stays on top.
    index_array twins;
    // The other triangles are steep, face down or are buried. They are kept only for drawing.
    ARRAY(struct mesh_triangle) walls;
    // The surfaces are sorted by erosion, and the first has none.
    ARRAY(struct mesh_surface) surfaces;
    // This box tree indexes the patches of the first surface.
    box_array patch_tree;
};

// Accepts NULL.
void mesh_destroy(struct world_mesh *mesh);

// Returns the most eroded surface whose erosion is at most the radius, rounded up to whole voxels.
const struct mesh_surface *mesh_surface_for(const struct world_mesh *mesh, int32_t radius_mm);

// Returns the widest gap, beyond the radius, between a surface and the edge of the level's floor.
static inline int32_t mesh_fringe_mm(const struct world_mesh *mesh)
{
    return 4 * mesh->cell_mm;
}

// Returns how far above or below the ground a path may run. Stairs whose steps are no higher than
// this are treated as a ramp.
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

// A relief gives the height at any point of a patch. The relief of flat ground has only a `y`.
struct relief {
    const struct world_mesh *mesh;
    struct box_run facets;
    int32_t y;
};

struct relief mesh_relief(const struct world_mesh *mesh, const struct mesh_surface *surface,
                          const struct mesh_patch *patch);

// Returns the highest triangle that is ground at a point, and sets `*y` to its height there.
// Returns MESH_WALL, and leaves `*y` alone, if there is none.
uint32_t relief_triangle(const struct relief *relief, struct point2 point, int32_t *y);
// Returns the height at a point. If no facet covers the point, the nearest one gives the height.
int32_t relief_height(const struct relief *relief, struct point2 point);

// Finds the floor over or under a point that is nearest to it in height. A floor reaches as far as
// the level's triangles do, a little beyond what is walkable. A point that is within a step of a
// triangle belongs to it even where no one can stand, as under a low roof. A tie goes to the lower.
bool mesh_floor_near(const struct world_mesh *mesh, struct point3 point, int32_t *y);
