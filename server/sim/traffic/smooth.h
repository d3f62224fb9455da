// Takes the zigzags and the stutter out of a trajectory, so that it needs few paths.
#pragma once

#include "sim/traffic/traveller.h"

// Replaces runs of waypoints by one straight leg, with or without a wait, wherever that meets
// nobody, and then gives as much as it can one speed. The waypoints after `until_us` keep their
// times. If that is FOREVER_US, the way may end sooner than it did. Without
// `may_slow`, a character waits and then walks at full speed, as it should for a patrol.
void smooth_trajectory(struct traveller *traveller, trajectory *way, int64_t until_us,
                       bool may_slow);
