// A 3D file's triangles, placed in the world and in whole millimetres, read through Assimp.
#pragma once

#include "load/file.h"
#include "shared/geometry/geometry.h"

enum {
    // Counting every copy of a mesh that nodes share.
    SOUP_TRIANGLE_LIMIT = 4 * 1000 * 1000
};

struct soup_request {
    const char *path;
    // Borrowed.
    const file_text *text;
    // Metres to one of the file's units.
    double scale;
    bool is_z_up;
    struct point3 origin;
};

// All zeros is an empty one.
struct soup {
    // Three a triangle, anticlockwise as seen from its front. A double-sided face has its upper
    // side for its front.
    point3_array corners;
    struct point3 min;
    struct point3 max;
};

// Fails if there are no triangles. The error does not repeat the path. The caller frees `corners`
// whether or not it succeeds.
bool soup_read(const struct soup_request *request, struct soup *soup, struct error *error);

bool soup_check_size(int64_t triangle_count, struct error *error);

// A triangle's normal, as long as its area in square metres.
void soup_normal(const struct point3 corners[3], double normal[3]);
