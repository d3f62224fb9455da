// Finds where the ground passes from one sheet to another: wherever two sheets share a piece.
#pragma once

#include "regions/convex.h"
#include "world/mesh_ground.h"

// The stretch of a side of a sheet's rectangle that one of its pieces lies across.
struct crossing {
    uint32_t piece;
    // Of `sheets`, only the one on this sheet's side of the line is set. The other is MESH_NONE.
    struct mesh_border border;
};

typedef ARRAY(struct crossing) crossing_array;

// Appends the crossings of a piece of the ground's last sheet.
void crossings_add(crossing_array *crossings, const struct mesh_ground *ground, uint32_t piece,
                   struct convex plan);

// Pairs the crossings, and appends the borders that they make to the ground.
void borders_add(struct mesh_ground *ground, crossing_array *crossings);
