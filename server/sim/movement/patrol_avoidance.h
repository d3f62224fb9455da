// Getting past patrols: going round the ground that one sweeps, waiting for it, or stepping aside.
//
// Sweeps only suggest a way. Each candidate is accepted or rejected by the exact contact test, for
// long enough ahead that one meeting needs one decision.
//
// That is quick, and serves for a patrol or two. crossing.h takes over where it fails.
#pragma once

#include "sim/movement/contact_prediction.h"
#include "sim/movement/route.h"

enum {
    // Stopping looks worse than walking and costs a message, so a wait must save this much.
    WAIT_PENALTY_MS = 500,
};

// The first contact of a walk that is soon enough to plan for now.
struct contact traffic_conflict(struct sim *sim, const struct character *character,
                                const struct walk *walk);

// Finds a walk that does what `route` does and has no conflict: the route itself, a detour, or the
// route after a wait at its first point, in which case it starts later. Returns false if none does.
bool traffic_pass(struct sim *sim, const struct character *character, const struct walk *route,
                  struct walk *passage);

// Is there only one patrol that ever comes near the route?
bool traffic_is_single(struct sim *sim, const struct character *character,
                       const struct walk *route);

// If a patrol will soon run over one who stays at the start, finds a straight walk to a better
// place and returns true.
bool traffic_step_aside(struct sim *sim, const struct character *character, struct start start,
                        struct walk *walk);
