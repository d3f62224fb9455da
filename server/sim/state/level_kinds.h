// The kinds of ground in an encoded level, which the store writes and a cluster hashes.
#pragma once

enum level_ground_kind {
    LEVEL_POLYGON,
    LEVEL_GRID,
    // Only version 1 of the format has this kind. See store/voxel_mesh.h.
    LEVEL_VOXEL_MESH,
    LEVEL_MESH,
};
