// Counts the corners that a bake would have to handle, so that it can refuse before it begins.
//
// A bake's memory grows with its corners, and a small file can ask for many: a model has copies,
// a tall object stands on several floors, and n outlines can cross in n * n places.
#pragma once

#include "shared/base/error.h"
#include "world/box_tree.h"
#include "world/world.h"

enum {
    COMPLEXITY_CORNER_LIMIT = 2 * 1000 * 1000,
};

// A zeroed struct has counted nothing.
struct complexity {
    int64_t corners;
    // This many pairs of edges have been tested for a crossing.
    int64_t comparisons;
    // The ends of each edge of the current floor, and a tree of those edges.
    point2_array ends;
    box_array edges;
};

void complexity_finish(struct complexity *complexity);

// Each adds to the current floor. The ground is a polygon or a grid.
void complexity_add_ground(struct complexity *complexity, const struct world_ground *ground);
void complexity_add_obstacle(struct complexity *complexity, const struct obstacle *obstacle);
void complexity_add_area(struct complexity *complexity, const struct world_area *area);

// Counts the crossings on the current floor, and starts the next floor. Fails once the world is too
// complex.
bool complexity_end_floor(struct complexity *complexity, struct error *error);
