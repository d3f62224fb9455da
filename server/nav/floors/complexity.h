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

// All zeros has counted nothing.
struct complexity {
    int64_t corners;
    // This many pairs of edges have been tested for a crossing.
    int64_t comparisons;
    // These are the ends of each edge of the floor in hand, and a tree of those edges.
    point2_array ends;
    box_array edges;
};

void complexity_finish(struct complexity *complexity);

// Each adds to the floor in hand. The ground is a polygon or a grid.
void complexity_add_ground(struct complexity *complexity, const struct world_ground *ground);
void complexity_add_obstacle(struct complexity *complexity, const struct obstacle *obstacle);

// Counts the crossings on the floor in hand, and begins the next. Fails once the world has too
// much.
bool complexity_end_floor(struct complexity *complexity, struct error *error);
