// Affine transforms of a 3D file's nodes.
//
// cglm's floats would not do here: they are coarser than a millimetre beyond 16 km from the origin.
#pragma once

#include <stdbool.h>

// The last column is the translation.
struct transform {
    double rows[3][4];
};

// Returns the transform that applies `inner` and then `outer`.
struct transform transform_compose(const struct transform *outer, const struct transform *inner);

// Reads a matrix of 4 by 4 that is stored column by column.
struct transform transform_from_columns(const float columns[16]);

// Returns the transform that scales, then rotates by the quaternion (x, y, z, w), then translates.
struct transform transform_from_parts(const float translation[3], const float rotation[4],
                                      const float scale[3]);

bool transform_is_mirror(const struct transform *transform);
