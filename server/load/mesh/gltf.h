// Checks a glTF or GLB file, and turns it into one JSON document that holds only its geometry and
// which faces are double-sided.
//
// Assimp trusts a file's offsets and nesting, misreads the geometry of extensions that it does not
// know, and fails on faults in materials. It is given only what this has checked.
#pragma once

#include "load/file.h"

enum {
    GLTF_DEPTH_LIMIT = 256
};

// Buffers are found relative to `path`. The caller frees `plain` whether or not this succeeds.
bool gltf_simplify(const char *path, const file_text *text, file_text *plain, struct error *error);
