// Reads the default scene of a glTF or GLB file, in the pose that it has with no animation.
//
// Only what decides the geometry is checked, so a fault in how a level looks does not matter.
#pragma once

#include "load/mesh/soup_builder.h"

// Buffers are found relative to the request's path. An error gives the key that is at fault.
bool gltf_read(struct soup_builder *builder);
