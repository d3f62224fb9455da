// Packs waypoints and motions without loss, as the varints that fill a MessagePack `bin`.
//
// The first point is written in full, and each later one as its difference from the one before. The
// lowest bit of that difference's x says whether a difference in height follows.
#pragma once

#include "proto/batch.h"

// Both append to `out`.
void waypoints_pack(byte_array *out, struct point_list points);
void waypoints_pack_motion(byte_array *out, struct motion_spec motion);

// Both take untrusted bytes, and replace `points`. The motion borrows those points, and has at
// least one.
bool waypoints_unpack(struct bytes bytes, point3_array *points, struct error *error);
bool waypoints_unpack_motion(struct bytes bytes, point3_array *points, struct motion_spec *motion,
                             struct error *error);
