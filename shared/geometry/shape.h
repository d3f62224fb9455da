// A model's solid form: an outline in plan, raised to a height.
//
// A shape never changes, and every copy of a model shares one. It is cut into convex pieces once,
// here, so that placing a copy (see outline.h) is only a rotation.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

enum {
    SHAPE_POINT_LIMIT = 1024,
    // No point of a shape lies farther than this from its origin along an axis.
    SHAPE_EXTENT_LIMIT_MM = 5000 * 1000,
    // The length of a spoke's `push` that moves its point by one margin.
    SHAPE_PUSH_ONE = 1 << 24,
};

enum shape_kind {
    SHAPE_BOX,
    SHAPE_CYLINDER,
    SHAPE_OUTLINE,
};

// A corner of a piece, and the way that it moves as the piece grows.
struct shape_spoke {
    struct point2 at;
    struct point2 push;
};

// A convex piece: a run of the shape's spokes.
struct shape_piece {
    uint32_t first;
    uint32_t count;
};

struct shape {
    enum shape_kind kind;
    // A box's sizes. A cylinder has its radius in x and z. For every kind, y is the height.
    struct point3 size_mm;
    // The outline runs anticlockwise. A cylinder's is a polygon that encloses it.
    point2_array outline;
    // The whole outline lies within this distance of the origin.
    int32_t reach_mm;
    ARRAY(struct shape_spoke) spokes;
    ARRAY(struct shape_piece) pieces;
    size_t references;
};

// Each returns a shape with one reference, or NULL with the cause in `error`.
struct shape *shape_create_box(struct point3 size_mm, struct error *error);
struct shape *shape_create_cylinder(int32_t radius_mm, int32_t height_mm, struct error *error);
// Takes either winding, and ignores repeated points.
struct shape *shape_create_outline(const struct point2 *points, size_t count, int32_t height_mm,
                                   struct error *error);

// Both accept NULL.
struct shape *shape_retain(struct shape *shape);
void shape_release(struct shape *shape);
