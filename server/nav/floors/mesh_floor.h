// Turns a world's mesh ground into triangles for one radius.
//
// Each sheet loses a band along its walls, and its static objects. What is left of the sheets is
// divided by its costs, triangulated and joined. The result is kept in the cache.
#pragma once

#include "baking/workers.h"
#include "nav/floors/cost_field.h"
#include "regions/triangulate.h"

// Appends the triangles of the field's world, and gives every triangle so far its relief.
bool mesh_floor_add(const struct cost_field *costs, int32_t radius_mm,
                    const struct workers *workers, struct floor_triangles *triangles,
                    struct error *error);
