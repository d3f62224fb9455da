// Simplifies a line of points, by the method of Douglas and Peucker.
#pragma once

#include "regions/fine.h"
#include "shared/base/indices.h"

// Appends, in order, the indices of the points to keep from `first` up to but not including `last`.
// Every other point lies within `tolerance_mm` of the edge that replaces it.
void polyline_simplify(const struct fine_point *points, uint32_t first, uint32_t last,
                       double tolerance_mm, index_array *kept);

// Returns the index of a point that is a true corner of a closed line, and so a good first point.
size_t polyline_find_corner(const struct fine_point *points, size_t count);
