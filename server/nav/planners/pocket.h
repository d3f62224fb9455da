// Floods the free ground round a target, to show that objects shut it in a pocket.
//
// On sloping ground a search from the start learns that its target is cut off only when it has been
// everywhere else. A flood from the target ends as soon as it has filled the pocket, so the planner
// runs the two side by side. The next target is the nearest place outside the pocket. If that is in
// a pocket too, the flood goes on there.
#pragma once

#include "nav/planners/search.h"

enum pocket_state {
    POCKET_FLOODING,
    // The flood has reached all that it can.
    POCKET_FULL,
    // The flood has met the start or an entrance, and can prove nothing.
    POCKET_OPEN,
};

// A zeroed struct is empty.
struct pocket {
    enum pocket_state state;
    // This only holds the nodes and the scans. The flood closes each node that it reaches.
    struct corner_search search;
    // The targets from which the flood has set out.
    place_array sources;
    // The nodes reached, in order. The flood has gone on from those before `next`.
    index_array reached;
    size_t next;
};

void pocket_clear(struct pocket *pocket);
void pocket_finish(struct pocket *pocket);

// Takes the flood one node farther. It sets out from the target, if that is new.
void pocket_flood(struct pocket *pocket, struct query_context *context,
                  const struct waypoint *target);

// Once the pocket is full, finds the free place outside it that is nearest to the goal, on the
// start's island. Otherwise it returns false, and the pocket is open.
bool pocket_find_outside(struct pocket *pocket, const struct waypoint *start, struct point3 goal,
                         struct place *place);
