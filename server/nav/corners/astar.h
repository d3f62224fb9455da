// Finds routes by A* on the corner graph, from both ends at once. It serves when there are no hub
// labels, or when links must be left out.
#pragma once

#include "nav/corners/landmarks.h"

struct router;

// The best way that is known between a node and one end of the route.
struct astar_way {
    int64_t cost;
    // The index among the visited nodes of the next one towards that end, or NO_NODE.
    uint32_t parent;
    uint32_t link;
};

struct astar_node {
    uint32_t node;
    // The estimate to the goal, less the estimate to the start.
    int64_t potential;
    // The first leads to the start, and the second to the goal.
    struct astar_way ways[2];
};

// Working space. A zeroed struct is empty.
struct astar {
    ARRAY(struct astar_node) visited;
    // For each node, its index in `visited`. That holds only if the entry there names the node.
    uint32_t *indices;
    min_heap heaps[2];
};

struct astar_request {
    struct point2 from;
    struct point2 to;
    bool ground_only;
    // The route may be about 0.01% too long, which saves most of the work among scattered trees.
    bool is_weighted;
    // No route that costs more than this is wanted. It may be COST_INFINITE.
    int64_t limit;
};

// Appends the nodes of the best route from one of the router's starts to one of its goals, and
// returns that goal, or NULL if there is none.
const struct terminal *astar_route(struct router *router, struct astar_request request,
                                   waypoint_array *route);

// Returns a lower bound on the cost from the router's starts to its goals.
int64_t astar_bound(const struct router *router);

void astar_finish(struct astar *astar);
