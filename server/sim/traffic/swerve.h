// The quick way past a few others: mend the route at its first encounter with one more waypoint, to
// the right, to the left or later, and try again. The attempts that lose least time go first.
#pragma once

#include "sim/traffic/horizon.h"

enum {
    SWERVE_ATTEMPTS = 24,
};

// Sets `way` to the whole route with its swerves, and returns the time up to which that can be
// reserved. Returns FOREVER_US if none of the attempts is free up to the horizon.
int64_t swerve_find(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                    int attempts, trajectory *way);
