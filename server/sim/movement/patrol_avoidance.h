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

// The first contact of a path that is soon enough to plan for now.
struct contact avoidance_conflict(struct sim *sim, const struct character *character,
                                  const struct path *path);

// Finds a path that does what `route` does and has no conflict: the route itself, a detour, or the
// route after a wait at its first point, in which case it starts later. Returns false if none does.
bool avoidance_pass(struct sim *sim, const struct character *character, const struct path *route,
                    struct path *passage);

// Is there only one patrol that ever comes near the route?
bool avoidance_is_single(struct sim *sim, const struct character *character,
                         const struct path *route);

// If a patrol will soon run over a character that stays at the start, finds a straight path to a
// better place and returns true.
bool avoidance_step_aside(struct sim *sim, const struct character *character, struct start start,
                          struct path *path);
