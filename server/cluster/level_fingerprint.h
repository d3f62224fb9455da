// Identifies a level, so that the nodes of a cluster can check that they all have the same one.
//
// A later release may append fields to any record of the level's encoding, and 0 in such a field
// means what its absence meant before. The fingerprint leaves out appended fields that are 0. A
// level that uses no new feature therefore keeps the fingerprint that it had in the first release,
// which hashed the encoding as it stood, and a level that uses one gets another fingerprint.
// A level with mesh ground is the exception, since the first release stored its voxel ground.
#pragma once

#include "cluster/core/options.h"

// `level` is the output of level_encode.
struct fingerprint level_fingerprint(struct bytes level);
