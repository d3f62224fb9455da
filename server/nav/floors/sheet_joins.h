// Triangulates the sheets of mesh ground, and joins them along their borders.
//
// Both sides of a border get every point that either has on it, and then share those vertices.
#pragma once

#include "regions/triangulate.h"

// A triangle's run of facets. With a `count` of 0 it is level at `y`, and with MESH_NONE it has all
// the facets of its sheet.
struct listed_relief {
    uint32_t first;
    uint32_t count;
    int32_t y;
};

// A zeroed struct is empty.
struct sheet_triangles {
    // Its own `reliefs` stay empty, since they hold pointers and cannot be cached.
    struct floor_triangles floor;
    // This is the sheet of each triangle.
    index_array sheets;
    ARRAY(struct listed_relief) reliefs;
};

// `regions` has the outline of each sheet. `triangles` must be empty, and gets no `reliefs`.
bool sheets_join(const struct mesh_ground *ground, const struct region *regions,
                 struct sheet_triangles *triangles, struct error *error);
