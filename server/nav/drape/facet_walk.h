// Follows a line across mesh ground from each facet to the next, and samples its height at each
// side that it crosses.
#pragma once

#include "shared/geometry/profile.h"
#include "world/mesh_ground.h"

// Extends a profile that covers `from_mm`, starting on the relief's facet at `start`, which is a
// point of the line there. Returns the distance that the profile then covers. That is short of the
// line's end if the relief is level, or if a facet has no neighbour on the line.
int32_t facet_walk(struct profile *profile, const struct relief *relief, struct point2 start,
                   int32_t from_mm);
