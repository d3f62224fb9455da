// Divides the world into a grid of regions, and distributes the regions among nodes.
#pragma once

#include "shared/geometry/geometry.h"

#include <stddef.h>

enum {
    REGION_LIMIT = 256,
    NODE_LIMIT = 64,
};

// Regions are numbered along X first. A point outside the bounds belongs to the nearest region.
struct regions {
    struct bounds bounds;
    int32_t columns;
    int32_t rows;
};

static inline size_t regions_count(const struct regions *regions)
{
    return (size_t)regions->columns * (size_t)regions->rows;
}

size_t regions_find(const struct regions *regions, struct point2 point);
// A region at the edge of the grid extends outwards to the limit of coordinates.
struct bounds regions_bounds(const struct regions *regions, size_t region);

// Changes `holders`, which has a node's id or 0 for each region, so that the shares of the `nodes`
// differ by at most one. It moves as few regions as it can, and within that prefers to keep a
// node's regions adjacent. `nodes` must be ascending. If it is empty, every holder becomes 0.
void regions_share(const struct regions *regions, const uint64_t *nodes, size_t node_count,
                   uint64_t *holders);
