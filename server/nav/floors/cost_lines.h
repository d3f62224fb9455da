// Lists the lines along which a floor's cost may change, so that the floor can be divided there.
//
// A line is cut into segments no longer than the field's spacing. Their ends become vertices of the
// navmesh, and a route passes from one cost to another at those. A needless line does no harm.
#pragma once

#include "nav/floors/cost_field.h"

// Each appends the two ends of every segment. The first serves the part of a level floor that lies
// within `bounds`.
void cost_lines_on_floor(const struct cost_field *field, int32_t y, struct bounds bounds,
                         point2_array *ends);
void cost_lines_on_sheet(const struct cost_field *field, const struct mesh_sheet *sheet,
                         point2_array *ends);
