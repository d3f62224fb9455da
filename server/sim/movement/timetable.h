// Passing any number of patrols along one route, by waiting wherever that is safe.
//
// The route is cut into equal steps of time, and so is waiting. A state is how many steps have been
// walked and how many waited. The states are explored by rising wait, so the first that has a clear
// run to the end is the earliest arrival.
//
//     waited
//       3 |         o-o-o-o-o-o->    one contact test finds how far a whole row leads
//       2 |         o
//       1 | o-o-o-o-o-o x
//       0 | o-o x
//         '--------------- walked
#pragma once

#include "sim/core/context.h"

enum {
    TIMETABLE_LONGEST_WAIT_MS = 60 * 1000,
};

struct timetable_request {
    const struct path *route;
    // For all the waits together.
    int64_t longest_wait_ms;
    // The route's end is a place to go to.
    bool may_end;
    // So is any place on it that no patrol comes to, past a patrol and this near to the goal.
    int64_t nearer_than_mm;
    // The route leads to such a place on purpose, so that need not lie past a patrol.
    bool seeks_refuge;
};

// Replaces `stages` with the parts of the route, each with its own start, on which the character
// meets no patrol. The last is `interim` if it stops short of the route's end. If there are none,
// it leaves `stages` and returns false.
bool timetable_find(struct sim *sim, const struct character *character,
                    struct timetable_request request, path_queue *stages);
