// Subtracts many convex cutters from a convex polygon, and leaves convex parts.
#pragma once

#include "regions/convex.h"

// Polygons that overlap by no more than this only touch.
#define TOUCH_DEPTH_MM 1e-3

struct cutter {
    uint32_t plan;
    // A blocker may be enlarged. Any other cutter is ground that takes the polygon's place, and
    // enlarging that would open a crack in the floor.
    bool is_blocker;
    double area;
    struct fine_bounds bounds;
};

// A zeroed struct has no cutters.
struct subtraction {
    struct convex_list plans;
    ARRAY(struct cutter) cutters;
    // These are the lists of cutters that each level of the recursion has yet to subtract.
    index_array pending;
    fine_array hull_points;
    // The work is counted as in stages.h. The owner takes these two and sets them to 0.
    int64_t work;
    // This many spots were left out whole, because they had too many cutters, the last of them
    // here.
    uint32_t crowded_count;
    struct fine_point crowded_at;
};

void subtraction_clear(struct subtraction *subtraction);
void subtraction_add(struct subtraction *subtraction, struct convex plan, bool is_blocker);
// Appends what the cutters leave of the polygon. It may leave less, but never more.
void subtraction_run(struct subtraction *subtraction, struct convex polygon,
                     struct convex_list *parts);
void subtraction_finish(struct subtraction *subtraction);
