// Takes the part of a face that lies between two heights above a plane.
#pragma once

#include "ground/faces.h"

// A face's corners in plan, with their heights above a plane.
struct relative_polygon {
    struct convex_buffer plan;
    double heights[CONVEX_CAPACITY];
};

// Returns the range of the heights.
static inline struct stretch face_relative_to(const struct face *face, const struct plane *plane,
                                              struct relative_polygon *polygon)
{
    struct stretch range = {INFINITY, -INFINITY};
    polygon->plan.count = face_plan(face, polygon->plan.points).count;
    for (size_t i = 0; i < 3; i++) {
        double height = face->corners[i].y - plane_height(plane, polygon->plan.points[i]);
        polygon->heights[i] = height;
        range = (struct stretch){lesser(range.from, height), greater(range.to, height)};
    }
    return range;
}

// Keeps the part above a height, or with a `sense` of -1 the part below it.
static inline void slice_above(const struct relative_polygon *whole, double level_mm, double sense,
                               struct relative_polygon *part)
{
    struct convex plan = convex_of(&whole->plan);
    size_t count = 0;
    for (size_t i = 0; i < plan.count; i++) {
        double here = sense * (whole->heights[i] - level_mm);
        double next = sense * (whole->heights[i + 1 < plan.count ? i + 1 : 0] - level_mm);
        if (here > 0) {
            part->heights[count] = whole->heights[i];
            part->plan.points[count++] = plan.points[i];
        }
        if ((here > 0) != (next > 0)) {
            part->heights[count] = level_mm;
            part->plan.points[count++] =
                fine_between(plan.points[i], convex_after(plan, i), here / (here - next));
        }
    }
    part->plan.count = count;
}

static inline void slice_between(const struct relative_polygon *whole, struct stretch heights,
                                 struct relative_polygon *slice)
{
    struct relative_polygon above;
    slice_above(whole, heights.from, 1, &above);
    slice_above(&above, heights.to, -1, slice);
}
