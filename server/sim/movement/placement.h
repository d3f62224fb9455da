// Where a character stands that joins or is teleported.
#pragma once

#include "sim/core/context.h"

enum placement_result {
    PLACEMENT_NONE,
    PLACEMENT_FREE,
    // The point is under objects, and the way out is too hard to find at once. The character waits
    // there, pinned, for placement_begin_search.
    PLACEMENT_COVERED,
};

struct placement {
    enum placement_result result;
    struct point3 at;
};

// For a point that a host chose, or a spawn. It is the nearest free ground that a push would reach,
// and failing that the nearest of all.
struct placement placement_near(struct sim *sim, struct nav_agent agent, struct point3 point);

// For a player who comes back. What has landed on its place never moves it through anything.
struct placement placement_on_return(struct sim *sim, struct nav_agent agent, struct point3 point);

// For a character with no start of its own. `radius_index` is into the simulation's radii.
struct placement placement_at_spawn(struct sim *sim, size_t radius_index,
                                    struct character_filter filter);

// Looks for the nearest free ground for a character that was placed under objects.
void placement_begin_search(struct sim *sim, struct character *character);
