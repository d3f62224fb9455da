// Reads a mesh as version 1 of the format stored it.
//
// That version stored the ground that it had found with voxels, along with all of the level's
// triangles. Only the triangles and the climb are kept here. They are in another order than the
// level's file had them, and the slope and which faces were double-sided were not stored.
#pragma once

#include "sim/state/codec.h"
#include "world/mesh.h"

// Reads the fields that follow the kind and the height of a piece of ground into a zeroed mesh. The
// caller measures the mesh.
void voxel_mesh_read(struct codec *reader, struct world_mesh *mesh);
