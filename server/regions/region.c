#include "regions/region.h"

void region_close_ring(struct region *region, uint32_t polygon)
{
    uint32_t first = 0;
    if (region->rings.count > 0) {
        first = ARRAY_LAST(region->rings).first + ARRAY_LAST(region->rings).count;
    }
    struct point2 *points = region->points.items + first;
    size_t count = region->points.count - first;
    struct point2 start = points[0];
    struct point2 before = points[count - 1];
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct point2 at = points[i];
        if (turn(before, at, i + 1 < count ? points[i + 1] : start) != 0) {
            points[kept++] = at;
            before = at;
        }
    }
    region->points.count = first + kept;
    ARRAY_PUSH(region->rings, (struct region_ring){first, kept, polygon});
}

void region_finish(struct region *region)
{
    ARRAY_FREE(region->points);
    ARRAY_FREE(region->rings);
}
