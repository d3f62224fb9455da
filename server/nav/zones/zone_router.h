// Plans a route over the zones, first coarsely and then level by level down to the cells.
//
// Start and goal are joined to the exits of their zones, level by level, up to the level at which
// they are a few zones apart. A search there gives a coarse route. Each level below then searches
// again inside the zones of the route above, free to cross their borders anywhere, which undoes
// most of the error that comes from having few portals. The cells are filled in the same way.
#pragma once

#include "nav/budget.h"
#include "nav/zones/lattice.h"
#include "nav/zones/portal_search.h"
#include "nav/zones/window.h"

// One end of a query.
struct route_end {
    struct cell cell;
    struct portal_reach reach[LEVEL_LIMIT];
};

struct zone_router {
    const struct hierarchy *hierarchy;
    struct zone_window window;
    struct portal_search search;
    struct route_end start;
    struct route_end goal;
    // After a query: the level of its first route, and where each level's route leaves each zone.
    int top_level;
    exit_array exits[LEVEL_LIMIT];
    // The weight of the way that stays in one zone of level 0, if there is one.
    int64_t direct;
    cell_array trace;
    struct budget *budget;
};

void zone_router_init(struct zone_router *router, const struct hierarchy *hierarchy,
                      struct budget *budget);
void zone_router_finish(struct zone_router *router);

// Both nodes are on one island. Replaces `way` with nodes from one to the other, each in sight of
// the next.
void zone_router_find(struct zone_router *router, const struct lattice *lattice, struct cell from,
                      struct cell to, cell_array *way);
