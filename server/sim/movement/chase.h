// Where a follower goes, and how fast.
//
// The target's paths are known. A follower that is out of range runs to where it can first meet the
// target, and arrives there. One in range stands until the target moves off, and then picks the
// speed that keeps its distance a few seconds on. So it never retreats, and seldom plans.
#pragma once

#include "sim/movement/route.h"

// Sets the follower's goal for a plan from that start.
void chase_aim(struct sim *sim, struct character *character, struct start start);

// Ends a route to the goal at the follower's distance, and times it to the target. The route is
// interim unless its end is an arrival.
void chase_fit(struct sim *sim, const struct character *character, struct path *route);

// Notes that the follower's paths now lead to its route's end. Returns when it should plan next, or
// NEVER_MS if the target stays at its goal.
int64_t chase_note_route(const struct sim *sim, struct character *character);
