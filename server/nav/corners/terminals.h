// Finds the terminals of a route's ends. They are the entrances in sight of an end and the corners
// that it can pass at a tangent, or else the two nodes of the link that it stands on.
#pragma once

#include "nav/corners/router.h"

// Replaces the router's `starts` and `goals`. Some that cannot lead to the other end are left out.
void terminals_find(struct router *router, const struct waypoint *from, const struct waypoint *to,
                    bool ground_only);

// Does the same for a route on the ground that costs at most `limit`.
void terminals_find_within(struct router *router, struct place from, struct place to,
                           int64_t limit);

// Replaces `terminals` with all those of one spot.
void terminals_find_all(struct router *router, const struct waypoint *spot,
                        terminal_array *terminals);
