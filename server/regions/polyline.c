#include "regions/polyline.h"

enum {
    // A longer line that must be split is split in its middle half, or a zigzag would take
    // quadratic time.
    LONG_LINE_POINTS = 256
};

// Returns the point from `from` to `to` that lies farthest from an edge, and that distance.
static uint32_t find_farthest(const struct fine_point *points, uint32_t from, uint32_t to,
                              const struct fine_point edge[2], double *distance_mm)
{
    uint32_t farthest = from;
    *distance_mm = 0;
    for (uint32_t i = from; i < to; i++) {
        double away_mm = fine_segment_distance(edge[0], edge[1], points[i]);
        if (away_mm > *distance_mm) {
            *distance_mm = away_mm;
            farthest = i;
        }
    }
    return farthest;
}

void polyline_simplify(const struct fine_point *points, uint32_t first, uint32_t last,
                       double tolerance_mm, index_array *kept)
{
    const struct fine_point edge[] = {points[first], points[last]};
    double distance_mm = 0;
    uint32_t split = find_farthest(points, first + 1, last, edge, &distance_mm);
    if (distance_mm <= tolerance_mm) {
        ARRAY_PUSH(*kept, first);
        return;
    }
    if (last - first > LONG_LINE_POINTS) {
        uint32_t quarter = (last - first) / 4;
        split = find_farthest(points, first + quarter, last - quarter, edge, &distance_mm);
    }
    polyline_simplify(points, first, split, tolerance_mm, kept);
    polyline_simplify(points, split, last, tolerance_mm, kept);
}

// The farthest point in any direction is a corner. This direction is one that few walls face.
size_t polyline_find_corner(const struct fine_point *points, size_t count)
{
    const struct fine_point direction = {1, 0.377};
    size_t corner = 0;
    for (size_t i = 1; i < count; i++) {
        if (fine_dot(direction, fine_sub(points[i], points[corner])) > 0) {
            corner = i;
        }
    }
    return corner;
}
