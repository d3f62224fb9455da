// Turns Recast's polygons into a surface's patches.
#pragma once

#include "load/mesh/recast.h"
#include "world/mesh.h"

// A level as Recast has it.
struct voxels {
    struct recast *recast;
    // The corner from which they are counted.
    struct point3 origin;
};

// Fills in the sides and patches, each level at about its own height, and appends each patch's
// region to `regions`.
void patches_make(const struct world_mesh *mesh, const struct voxels *voxels,
                  const struct recast_polygons *polygons, struct mesh_surface *surface,
                  index_array *regions);
