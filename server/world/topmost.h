// Finds the height of the ground, as for a position that is given only as x and z.
#pragma once

#include "world/world.h"

// Finds the highest piece of ground over a point. Edges count, and so do a grid's blocked cells.
// Returns false, leaving `*y` alone, if there is none.
bool world_topmost(const struct world *world, struct point2 point, int32_t *y);
// Finds, in the same way, the piece that is nearest to a point in height. A tie goes to the lower.
bool world_floor_near(const struct world *world, struct point3 point, int32_t *y);

// This index of a world's pieces is for a caller that has many points to ask about.
struct ground_index {
    const struct world *world;
    box_array pieces;
};

void ground_index_init(struct ground_index *index, const struct world *world);
void ground_index_finish(struct ground_index *index);
// These give the same answers as world_floor_near and world_topmost.
bool ground_index_floor_near(const struct ground_index *index, struct point3 point, int32_t *y);
bool ground_index_topmost(const struct ground_index *index, struct point2 point, int32_t *y);

// These return the X-Z bounds of one piece of ground, and of all the ground of a world.
struct bounds world_ground_bounds(const struct world_ground *ground);
struct bounds world_bounds(const struct world *world);
