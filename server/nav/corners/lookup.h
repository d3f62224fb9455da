// Finds routes by looking them up in the hub labels.
#pragma once

#include "nav/corners/router.h"

// Enters the hubs of the router's goals in its table.
void lookup_scatter(struct router *router);

// Appends the nodes of the best route from one of the router's starts, and returns the goal
// terminal that it ends at, or NULL if there is none.
const struct terminal *lookup_route(struct router *router, waypoint_array *route);

// The cost from a node to the goal, or COST_INFINITE.
int64_t lookup_cost(const struct router *router, uint32_t node);
