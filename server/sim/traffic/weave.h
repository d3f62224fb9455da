// The search in space and time among characters and patrols: A* over places and their safe
// intervals (SIPP), weighted towards the goal.
//
// A step leaves as early as it can without meeting anyone. Its node is safe until someone next
// comes over that place, so the step is offered again for after that. A way ends where nobody comes
// later.
#pragma once

#include "sim/traffic/lattice.h"

enum weave_style {
    // Steps go in any direction.
    WEAVE_FREELY,
    // No step turns back.
    WEAVE_FORWARDS,
    // The way keeps to the route, and only its waits are chosen.
    WEAVE_IN_LINE,
};

struct weave_options {
    enum weave_style style;
    // This is for all the waits together.
    int64_t longest_wait_us;
    // No patrol may come for this long to where the way ends, or to the route's own end.
    int64_t safe_us;
    int64_t safe_at_end_us;
};

// A search with no route that fails gives the way to the place that is safe from patrols for
// longest.
void weave_find(struct traveller *traveller, const struct task *task, struct weave_options options,
                struct timed_point from, struct finding *finding);
