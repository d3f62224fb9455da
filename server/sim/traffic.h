// Getting past patrols: going round the ground that one sweeps, waiting for it, or stepping aside.
//
// Sweeps only suggest a way. Each candidate is accepted or rejected by the exact contact test, for
// long enough ahead that one meeting needs one decision.
#pragma once

#include "sim/lookout.h"
#include "sim/route.h"

// The first contact of a walk that is soon enough to plan for now.
struct contact traffic_conflict(struct sim *sim, const struct character *character,
                                const struct walk *walk);

// Finds a walk that does what `route` does and has no conflict: the route itself, a detour, or the
// route after a wait at its first point, in which case it starts later. Returns false if none does.
bool traffic_pass(struct sim *sim, const struct character *character, const struct walk *route,
                  struct walk *passage);

// If a patrol will soon run over one who stays at the start, finds a straight walk to a better
// place and returns true.
bool traffic_step_aside(struct sim *sim, const struct character *character, struct start start,
                        struct walk *walk);

// Finds the nearest place that is free of objects, and will be for a moment.
bool traffic_free_ground(struct sim *sim, const struct character *character, struct point3 from,
                         int32_t reach_mm, struct point3 *free_point);
