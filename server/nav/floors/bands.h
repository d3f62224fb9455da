// Finds the ground that lies too near a wall to stand on.
#pragma once

#include "regions/overlay.h"

// Adds a band for each edge of the region. Together they cover all that is within `radius_mm` of
// an edge, with a mitre round each corner that juts into the region. A corner sharper than a right
// angle is cut square, so that no mitre exceeds 1.42 radii. The radius is at least 1 mm.
void bands_add(struct overlay *overlay, const struct region *region, int32_t radius_mm,
               area_array *bands);
