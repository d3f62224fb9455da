// Straightens a path wherever a straight line is clear and no costlier than what it replaces.
#pragma once

#include "nav/budget.h"
#include "nav/zones/lattice.h"

// Set `lattice` and `budget`, and zero the rest.
struct smoother {
    const struct lattice *lattice;
    struct budget *budget;
    // If not NULL, a line must pass this test too.
    bool (*is_clear)(void *user_data, struct point2 from, struct point2 to);
    void *user_data;
    // The cost of the path up to each point.
    ARRAY(int64_t) costs;
    point2_array spare;
};

bool smoother_sees(const struct smoother *smoother, struct point2 from, struct point2 to);

// Smooths a path and keeps its ends. Each point must be in sight of the next, and remains so.
void smooth_path(struct smoother *smoother, point2_array *points);

// Drops repeated points, and those that lie on the straight line between their neighbours.
void path_drop_straight(point2_array *points);

void smoother_finish(struct smoother *smoother);
