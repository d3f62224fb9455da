// Simple polygons: cleaning them up, cutting them into convex pieces, and convex hulls.
#pragma once

#include "shared/base/error.h"
#include "shared/base/indices.h"
#include "shared/geometry/geometry.h"

// Drops repeated and collinear points and makes the ring run anticlockwise. Fails if it has no
// area, or crosses or touches itself. Takes time quadratic in `*count` at worst.
bool polygon_normalise(struct point2 *points, size_t *count, struct error *error);

// Cuts a normalised polygon along diagonals into convex pieces, each a ring of indices.
void polygon_split_convex(const struct point2 *points, size_t count, index_arrays *pieces);

// Sorts `points`, writes their hull anticlockwise to `hull` and returns its size. `hull` needs
// room for `count + 1` points.
size_t polygon_hull(struct point2 *points, size_t count, struct point2 *hull);

// Is the point strictly inside a convex, anticlockwise polygon?
bool convex_contains(const struct point2 *points, size_t count, struct point2 point);
