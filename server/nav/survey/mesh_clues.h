// Reads from a level's own triangles what its walkable ground does not show. All is in integers.
#pragma once

#include "world/world.h"

enum {
    ENCLOSURE_POINT_LIMIT = 8,
    // A face this far overhead is taken for the sky.
    SKY_HEIGHT_MM = 15 * 1000,
};

// How many of some points on the ground have each kind of surroundings.
struct enclosure_votes {
    // Some face lies overhead, lower than the sky.
    size_t sheltered;
    // The nearest face overhead is double-sided.
    size_t covered;
    // Besides, the walls on at least three of four sides look away from the point.
    size_t enclosed;
};

bool mesh_has_double_sides(const struct world *world);

// Looks only at the triangles that meet `area`, but reads them all once. Returns how many it read.
size_t mesh_vote_on_enclosure(const struct world *world, struct bounds area,
                              const struct point3 *points, size_t count,
                              struct enclosure_votes *votes);

struct sea {
    int32_t y;
    // These bounds hold the slopes that rise above the sea.
    struct bounds land;
};

// A sea is a level plane across most of a level, with slopes that go on well beneath it.
bool mesh_find_sea(const struct world *world, struct sea *sea);
