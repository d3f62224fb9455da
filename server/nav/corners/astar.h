// Finds routes by A* on the corner graph. It serves when there are no hub labels, or when links
// must be left out.
#pragma once

#include "nav/corners/router.h"

// Appends the nodes of the best route from one of the router's starts to one of its goals, and
// returns that goal, or NULL if there is none.
const struct terminal *astar_route(struct router *router, struct point2 from, struct point2 to,
                                   bool ground_only, waypoint_array *route);
