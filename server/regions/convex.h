// Convex polygons in plan, in floating point. They run anticlockwise, and lengths are in
// millimetres.
#pragma once

#include "regions/fine.h"
#include "shared/base/indices.h"

enum {
    CONVEX_CAPACITY = 48
};

// A polygon whose points are borrowed.
struct convex {
    const struct fine_point *points;
    size_t count;
};

// A polygon that can be clipped in place. Each clip adds one point at most.
struct convex_buffer {
    size_t count;
    struct fine_point points[CONVEX_CAPACITY];
};

static inline struct convex convex_of(const struct convex_buffer *buffer)
{
    return (struct convex){buffer->points, buffer->count};
}

static inline void convex_copy(struct convex_buffer *buffer, struct convex polygon)
{
    buffer->count = polygon.count;
    memcpy(buffer->points, polygon.points, polygon.count * sizeof *polygon.points);
}

// Returns the end of the edge that starts at point `index`.
static inline struct fine_point convex_after(struct convex polygon, size_t index)
{
    return polygon.points[index + 1 < polygon.count ? index + 1 : 0];
}

// The area is negative if the points run clockwise.
double convex_area(struct convex polygon);
// These two need at least one point.
struct fine_point convex_middle(struct convex polygon);
struct fine_bounds convex_bounds(struct convex polygon);

// Keeps the part on the side of a line to which the unit vector `inward` points.
void convex_keep(struct convex_buffer *polygon, struct fine_point on_line,
                 struct fine_point inward);
// Keeps the part within `margin_mm` of every edge of another polygon.
void convex_keep_in(struct convex_buffer *polygon, struct convex other, double margin_mm);
void convex_keep_in_bounds(struct convex_buffer *polygon, struct fine_bounds bounds);

// Drops repeated points. Returns false if what is left is under about 0.01 mm wide.
bool convex_tidy(struct convex_buffer *polygon);

// Grows a polygon on all sides. It may run either way and have no area, but must have a point.
void convex_grow(struct convex_buffer *polygon, double margin_mm);

// Makes the convex hull of some points, which it reorders. If that hull has over half of a buffer's
// points, the result is the rectangle round it.
void convex_hull(struct fine_point *points, size_t count, struct convex_buffer *hull);

// Is there an edge of `polygon` that no point of `other` passes by more than `depth_mm`? A negative
// depth asks for a gap.
bool convex_excludes(struct convex polygon, struct convex other, double depth_mm);

static inline bool convex_overlap(struct convex a, struct convex b, double depth_mm)
{
    return !convex_excludes(a, b, depth_mm) && !convex_excludes(b, a, depth_mm);
}

// The edges count as inside.
bool convex_holds(struct convex polygon, struct fine_point point);
bool convex_covers(struct convex outer, struct convex inner);

// Keeps the part of the segment from `a` to `b` that lies within `margin_mm` of every edge. Returns
// false if nothing is left.
bool convex_keep_stretch(struct convex polygon, struct fine_point a, struct fine_point b,
                         double margin_mm, struct stretch *stretch);

// Polygons whose points lie in one array. A zeroed struct is empty.
struct convex_list {
    fine_array points;
    // For each polygon, where its points end.
    index_array ends;
};

// The polygon is valid until the list grows.
static inline struct convex convex_list_get(const struct convex_list *list, size_t index)
{
    uint32_t first = index > 0 ? list->ends.items[index - 1] : 0;
    return (struct convex){list->points.items + first, list->ends.items[index] - first};
}

void convex_list_add(struct convex_list *list, struct convex polygon);
// Keeps only the first `count` polygons.
void convex_list_truncate(struct convex_list *list, size_t count);
void convex_list_finish(struct convex_list *list);
