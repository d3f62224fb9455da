// An area in plan, as the rings that bound it. The area lies on the left of every edge.
#pragma once

#include "shared/geometry/geometry.h"

// A run of a region's points.
struct region_ring {
    uint32_t first;
    uint32_t count;
    // The rings of one polygon are neighbours and share this number. Its boundary comes first.
    uint32_t polygon;
};

// Rings may touch at points, but never cross. A zeroed struct is an empty region.
struct region {
    point2_array points;
    ARRAY(struct region_ring) rings;
};

// Returns a point of a ring. The index wraps round, so any value is valid.
static inline struct point2 region_point(const struct region *region, struct region_ring ring,
                                         size_t index)
{
    return region->points.items[ring.first + index % ring.count];
}

// Makes a ring of the points added since the last one, less those that lie on a straight line.
void region_close_ring(struct region *region, uint32_t polygon);

void region_finish(struct region *region);
