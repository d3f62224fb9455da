// Finds the route of a world with costs, which is about the cheapest path through the static world
// with every link open.
#pragma once

#include "nav/corners/router.h"
#include "nav/costs/cost_graph.h"
#include "nav/costs/refine.h"

// Working space for one route at a time.
struct cost_router {
    const struct cost_graph *costs;
    // This router works on the cost graph.
    struct router router;
    // The view has no objects.
    struct world_view *view;
    struct refiner refiner;
    index_array cells;
    waypoint_array direct;
};

void cost_router_init(struct cost_router *router, const struct cost_graph *costs,
                      struct world_view *bare, struct budget *budget);
void cost_router_finish(struct cost_router *router);

// What is known of the other end of a route, by which some terminals can be left out.
struct route_limit {
    // Dead ends that do not hold this place are of no use, unless its cell is NO_CELL.
    struct place towards;
    // A route that costs more than this is of no use.
    int64_t cost;
};

#define ROUTE_UNLIMITED ((struct route_limit){{.cell = NO_CELL}, COST_INFINITE})

// Replaces `terminals` with the nodes that a spot is joined to.
void cost_router_terminals(struct cost_router *router, const struct waypoint *spot,
                           struct route_limit limit, terminal_array *terminals);

// Replaces `route` with the refined way between two spots, and returns its cost. Returns
// COST_INFINITE if there is none.
int64_t cost_router_find(struct cost_router *router, const struct waypoint *from,
                         const struct waypoint *to, waypoint_array *route);
