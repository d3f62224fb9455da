// Cuts a face of a 3D file into triangles.
//
// The face may be concave and lie in any plane. It may repeat a corner, have corners in a straight
// line, touch itself, and reach its holes along seams that it walks in both directions.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

enum {
    // Cutting a concave face takes time quadratic in its corners.
    FACE_CORNER_LIMIT = 4096,
    // This bounds that time over a whole file. A step tests one edge against one triangle.
    FACE_STEP_LIMIT = 1000 * 1000 * 1000,
};

struct ring_corner;

// One cutter serves all the faces of a file. All zeros is a new one.
struct face_cutter {
    // These are the latest face's triangles, which are wound as the face is.
    point3_array triangles;
    ARRAY(struct ring_corner) ring;
    int64_t step_count;
};

bool face_check_size(size_t corner_count, struct error *error);

// The face must have passed face_check_size. This fails only at FACE_STEP_LIMIT.
bool face_cut(struct face_cutter *cutter, const struct point3 *corners, size_t count,
              struct error *error);
void face_cutter_finish(struct face_cutter *cutter);
