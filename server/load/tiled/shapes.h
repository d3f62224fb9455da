// The shapes of Tiled's objects and their transforms, in pixels. x runs right and y runs down.
#pragma once

#include "load/tiled/document.h"

struct tiled_point {
    double x;
    double y;
};

// An affine transform: x' = xx x + xy y + shift.x, and y' = yx x + yy y + shift.y.
struct tiled_transform {
    double xx;
    double xy;
    double yx;
    double yy;
    struct tiled_point shift;
};

enum tiled_shape_kind {
    // A point, or a rectangle of no size, has one vertex.
    TILED_POINT,
    // A line is a wall of no thickness.
    TILED_LINE,
    TILED_AREA,
};

struct tiled_shape {
    enum tiled_shape_kind kind;
    ARRAY(struct tiled_point) points;
};

typedef ARRAY(struct tiled_shape) tiled_shape_array;

struct tiled_transform transform_shift(double x, double y);
struct tiled_transform transform_scale(double x, double y);
// The rotation is clockwise on the screen, as in Tiled.
struct tiled_transform transform_rotation(double degrees);
struct tiled_point transform_point(struct tiled_transform transform, struct tiled_point pixel);
// Returns the transform that applies `first` and then `second`.
struct tiled_transform transform_then(struct tiled_transform first, struct tiled_transform second);

// Reads an object's x, y and rotation as the transform from its shape to its layer or tile, both
// in screen pixels. `projection` takes the object's own coordinates to those.
bool tiled_pose_read(const json_t *object, struct tiled_transform projection,
                     struct tiled_transform *pose, struct error *error);

// Appends an object's shape, without applying its pose. A curve becomes a polygon that encloses it,
// with more sides for a larger curve.
bool tiled_shape_read(const json_t *object, double mm_per_pixel, tiled_shape_array *shapes,
                      struct error *error);
void tiled_shapes_add_box(tiled_shape_array *shapes, struct tiled_point size);

// Appends a transformed copy of each shape.
void tiled_shapes_copy(tiled_shape_array *into, const tiled_shape_array *shapes,
                       struct tiled_transform transform);
void tiled_shapes_transform(const tiled_shape_array *shapes, struct tiled_transform transform);

// Finds the bounding box of all the shapes, which must have at least one point in all.
void tiled_shapes_extent(const tiled_shape_array *shapes, struct tiled_point *min,
                         struct tiled_point *max);
// Returns true if there is exactly one shape, and it is an axis-aligned rectangle.
bool tiled_shapes_are_box(const tiled_shape_array *shapes);

void tiled_shapes_finish(tiled_shape_array *shapes);
