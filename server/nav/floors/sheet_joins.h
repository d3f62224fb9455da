// Triangulates the sheets of mesh ground, and joins them along their borders.
//
// Both sides of a border get every point that either has on it, and then share those vertices.
#pragma once

#include "regions/triangulate.h"

// A zeroed struct is empty.
struct sheet_triangles {
    struct floor_triangles floor;
    // This is the sheet of each triangle.
    index_array sheets;
};

// `regions` has the outline of each sheet. `triangles` must be empty, and gets no `reliefs`.
bool sheets_join(const struct mesh_ground *ground, const struct region *regions,
                 struct sheet_triangles *triangles, struct error *error);
