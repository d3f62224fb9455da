// Finds the route, which is the shortest path through the static world with every link open.
#pragma once

#include "nav/corners/astar.h"
#include "nav/corners/corner_bake.h"

// A node that an end of the route is joined to by one straight leg.
struct terminal {
    uint32_t node;
    uint32_t link;
    int64_t cost;
    // The hubs that may follow, if there are labels.
    struct label_range range;
    // The end may lie in a nook of this corner (see wedges.h).
    bool may_have_nook;
};

typedef ARRAY(struct terminal) terminal_array;

// The graph that a router works on: the bake's own, or one with costs.
struct routing {
    const struct graph *graph;
    // At most one of these two is filled.
    const struct labels *labels;
    const struct landmarks *landmarks;
    // No edge costs less than this for its length, in thousandths.
    int32_t least_price;
};

// Working space for one route at a time.
struct router {
    const struct corner_bake *bake;
    struct routing routing;
    // The bake's navmesh, as the query's own terrain.
    struct terrain *terrain;
    // Unless this is set, a route among scattered objects may be about 0.01% too long.
    bool is_exact;
    struct sweep sweep;
    index_array wedges;
    index_array nodes;
    terminal_array starts;
    terminal_array goals;
    struct point2 goal;
    // The hub table holds the goals. Otherwise an estimate comes from the landmarks, if any.
    bool has_scattered;
    // The cost of the latest route that went through the graph.
    int64_t cost;
    // For each hub, its best way to the goal. See lookup.c.
    uint64_t *hub_table;
    uint64_t epoch;
    struct landmark_end landmark_goal;
    struct astar astar;
    struct budget *budget;
};

// The first works on the bake's own graph. The second serves only router_join and the estimates.
void router_init(struct router *router, const struct corner_bake *bake, struct terrain *terrain,
                 struct budget *budget);
void router_init_on(struct router *router, const struct corner_bake *bake, struct routing routing,
                    struct budget *budget);
void router_finish(struct router *router);

// Replaces `route` with the way between two spots, each on the ground or on a link. Returns false
// if there is none.
bool router_find(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 waypoint_array *route);

// Does the same without links. It leaves the goal that router_aim set.
bool router_find_on_ground(struct router *router, struct place from, struct place to,
                           waypoint_array *route);

// Sets the goal of router_estimate, until the next router_find.
void router_aim(struct router *router, const struct waypoint *goal);

// These two are for a caller that has found the router's `starts` and `goals` itself. The first
// replaces `route` with the way through all its nodes. The second does what router_aim does.
bool router_join(struct router *router, const struct waypoint *from, const struct waypoint *to,
                 bool ground_only, waypoint_array *route);
void router_aim_at_goals(struct router *router, struct point2 goal);

// Returns the least that a straight way could cost.
static inline int64_t router_least_cost(const struct router *router, struct point2 a,
                                        struct point2 b)
{
    int32_t price = router->routing.least_price;
    return price == COST_PLAIN ? cost_between(a, b) : cost_between(a, b) * price / COST_PLAIN;
}

// Estimates the cost from a node to the goal. The estimate may be too high at a corner that the
// best path does not leave at a tangent. It is COST_INFINITE if no tangent leads to the goal.
int64_t router_estimate(const struct router *router, uint32_t node);
