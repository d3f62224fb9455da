// The outlines of Tiled's objects, in pixels: x runs right and y down.
#pragma once

#include "load/tiled/document.h"

struct spot {
    double x;
    double y;
};

// x' = xx x + xy y + shift.x, and so for y.
struct transform {
    double xx;
    double xy;
    double yx;
    double yy;
    struct spot shift;
};

enum figure_kind {
    // A point, or a rectangle of no size. It has one spot.
    FIGURE_POINT,
    // A wall of no thickness.
    FIGURE_LINE,
    FIGURE_AREA,
};

struct figure {
    enum figure_kind kind;
    ARRAY(struct spot) spots;
};

typedef ARRAY(struct figure) figure_array;

struct transform transform_shift(double x, double y);
struct transform transform_scale(double x, double y);
// Does `first` and then `second`.
struct transform transform_then(struct transform first, struct transform second);

// An object's own x, y and rotation, which take its figure to its layer or tile.
bool figure_read_pose(const json_t *object, struct transform *pose, struct error *error);

// Appends an object's figure, before its pose. A curve becomes a polygon that encloses it, with as
// many sides as its size calls for.
bool figure_read(const json_t *object, double mm_per_pixel, figure_array *figures,
                 struct error *error);
void figure_add_box(figure_array *figures, struct spot size);

// Appends a moved copy of each.
void figures_copy(figure_array *into, const figure_array *figures, struct transform transform);
void figures_move(const figure_array *figures, struct transform transform);

// Of figures that have a spot between them.
void figures_extent(const figure_array *figures, struct spot *min, struct spot *max);
// Is there just one, and it an upright rectangle?
bool figures_are_box(const figure_array *figures);

// Empties the array, and frees it.
void figures_finish(figure_array *figures);
