// Finds the ground of each sheet that lies too near a wall, as convex polygons.
#pragma once

#include "regions/convex.h"
#include "world/mesh_ground.h"

// Returns how much more than a radius a band keeps from a wall, since walls are simplified and
// outlines are rounded.
static inline double sheet_allowance_mm(const struct mesh_sheet *sheet)
{
    return sheet->is_navmesh ? 2 : mesh_wall_tolerance_mm(false) + 3;
}

// Appends polygons that together cover all that is within `radius_mm` of a wall, for someone who
// walks straight to that wall. `cuts` has a list for each sheet.
void sheet_bands_add(const struct mesh_ground *ground, int32_t radius_mm, struct convex_list *cuts);
