// Finds the free point of a grid that is closest to a point, anywhere or on one island.
#pragma once

#include "nav/zones/islands.h"
#include "nav/zones/lattice.h"

// `island` may be NULL. Returns false if there is no such point within `range_mm`.
bool closest_free_point(const struct hierarchy *hierarchy, const struct lattice *lattice,
                        const struct island *island, struct point2 point, int64_t range_mm,
                        struct point2 *closest);
