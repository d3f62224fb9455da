// Finds the patrol that is in a route's way, and a route round the ground that it sweeps.
//
// Sweeps only suggest a way. Each candidate is accepted or rejected by the exact contact test, for
// long enough ahead that one meeting needs one decision. travel.h finds the waits and the steps
// aside that may do instead, and crossing.h takes over where all of that fails.
#pragma once

#include "sim/movement/contact_prediction.h"
#include "sim/movement/route.h"

enum {
    // Stopping looks worse than walking and costs a message, so a wait must save this much.
    WAIT_PENALTY_MS = 500,
    // A way past a patrol must be clear of all patrols for this long.
    PASSAGE_MS = 10 * 1000,
};

// The first contact of a path that is soon enough to plan for now.
struct contact avoidance_conflict(struct sim *sim, const struct character *character,
                                  const struct path *path);

// Finds a route that does what `route` does, and goes round the patrol of that contact.
bool avoidance_find_detour(struct sim *sim, const struct character *character,
                           const struct path *route, struct contact contact, struct route *detour);

// Is there only one patrol that ever comes near the route?
bool avoidance_is_single(struct sim *sim, const struct character *character,
                         const struct path *route);
