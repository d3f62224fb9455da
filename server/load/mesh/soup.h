// Reads a 3D file into a triangle soup, in whole millimetres of world space.
#pragma once

#include "load/file.h"
#include "shared/base/hash_map.h"
#include "shared/geometry/geometry.h"

enum {
    // A mesh that several nodes share counts once for each of them.
    SOUP_TRIANGLE_LIMIT = 4 * 1000 * 1000
};

struct soup_request {
    // Its extension gives the format.
    const char *path;
    // The caller owns the text.
    const file_text *text;
    // One unit of the file is this many metres.
    double scale;
    bool is_z_up;
    struct point3 origin;
    // Read the nodes that are named as navmeshes, if there are any, in place of the rest.
    bool wants_navmesh;
    // This maps the names of materials and nodes to costs. It may be NULL.
    const struct hash_map *costs;
    // The triangles of a large file are kept here between runs. It may be NULL.
    const char *cache_directory;
};

// All zeros is an empty soup.
struct soup {
    // Each triangle has three corners, anticlockwise as seen from its front. The front of a
    // double-sided face is its upper side.
    point3_array corners;
    // For each triangle, whether it is double-sided.
    ARRAY(bool) double_sided;
    // For each triangle, its cost. This is empty if the request names no cost.
    ARRAY(int32_t) costs;
    struct point3 min;
    struct point3 max;
    // Release 0.1 may have found other vertices in this file. It took every glTF node as solid,
    // ignored morph weights and skins, and lost millimetres far from an OBJ file's origin.
    bool differs_from_first_release;
};

// Fails if there are no triangles. The error does not repeat the path. The caller finishes the
// soup whether or not it succeeds.
bool soup_read(const struct soup_request *request, struct soup *soup, struct error *error);
void soup_finish(struct soup *soup);

// Computes a triangle's normal, whose length is the triangle's area in square metres.
void soup_normal(const struct point3 corners[3], double normal[3]);
