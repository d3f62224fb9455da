// Checks a Wavefront OBJ file and strips it to its vertices and faces.
//
// Assimp passes over lines that it cannot read, takes a comma for a decimal point, and looks for
// material files. It is given only what this has made plain, so that nothing is misread.
#pragma once

#include "load/file.h"

enum {
    // Cutting a face into triangles takes time quadratic in its corners, or worse.
    OBJ_FACE_CORNER_LIMIT = 4096
};

// An error gives the line. The caller frees `plain` whether or not this succeeds.
bool obj_simplify(const file_text *text, file_text *plain, struct error *error);
