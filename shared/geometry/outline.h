// A shape in its pose, grown by a margin: the ground that a character's centre may not enter.
//
// The result is a union of convex pieces. Their corners are rounded to the millimetre, so an edge
// may lie up to 0.71 mm to either side of where the margin puts it.
#pragma once

#include "shared/geometry/collision_filter.h"
#include "shared/geometry/shape.h"

enum {
    RADIUS_LIMIT_MM = 100 * 1000,
    // The planner grows an object by a character's radius plus this. That outweighs the rounding,
    // and makes objects that touch overlap, which closes gaps of zero width.
    OUTLINE_SKIN_MM = 1,
};

struct obstacle {
    struct shape *shape;
    // Where the shape's origin stands, at its base.
    struct point3 at;
    int32_t yaw_mdeg;
    // The obstacle also covers all that it passes on a straight move by this much. Usually zero.
    struct point2 sweep;
    struct object_filter filter;
};

// A convex, anticlockwise run of an outline's points.
struct outline_piece {
    uint32_t first;
    uint32_t count;
    struct bounds bounds;
};

// A zeroed struct is an empty outline.
struct outline {
    point2_array points;
    ARRAY(struct outline_piece) pieces;
};

// Replaces the outline. The margin is at least 1 mm.
void outline_build(struct outline *outline, const struct obstacle *obstacle, int32_t margin_mm);

void outline_finish(struct outline *outline);

// Is the point strictly inside a piece?
bool outline_contains(const struct outline *outline, struct point2 point);

// A rectangle round the grown obstacle that holds for every yaw, and so is quick to find.
struct bounds obstacle_bounds(const struct obstacle *obstacle, int32_t margin_mm);

// Does the obstacle reach a character whose feet are at `y`? Standing on it or just under it is
// clear.
static inline bool obstacle_blocks_height(const struct obstacle *obstacle, int32_t y,
                                          int32_t headroom_mm)
{
    return obstacle->at.y < y + headroom_mm && obstacle->at.y + obstacle->shape->size_mm.y > y;
}
