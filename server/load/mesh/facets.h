// Finds the level's own triangles that make the ground of each patch.
//
// Recast's heights are good to a voxel at best, and its polygons may span hills. So its voxels only
// say which triangles are the floor, and those give the heights.
#pragma once

#include "load/mesh/patches.h"

// `regions` has each patch's region among the voxels.
void facets_find(const struct world_mesh *mesh, const struct voxels *voxels,
                 const index_array *regions, struct mesh_surface *surface);
