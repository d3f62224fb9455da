// Searches the cost graph for a cheap path among objects, over the links that an agent may take.
//
// It is A*, and the cost of the route from each node is its estimate. A leg is checked against the
// objects only when it leaves the heap. If a piece blocks it, that piece's corners join the graph.
// The search is there to find a cheaper path than one that is known, and may find none.
#pragma once

#include "nav/costs/cost_router.h"
#include "nav/links/link_graph.h"
#include "nav/obstacles/obstacle_corners.h"

// Past the cost graph's nodes come the link graph's own vertices, and then the corners of objects.
struct cost_node {
    uint64_t visit;
    int64_t cost;
    // The estimate is negative until it is first needed.
    int64_t estimate;
    uint32_t parent;
    uint32_t link;
    // The index of the node's latest sight plus 1, or 0 if it has none.
    uint32_t latest_sight;
    bool closed;
};

// A leg on the ground that the graph does not have.
struct cost_sight {
    uint32_t to;
    uint32_t earlier;
    int64_t cost;
};

// A leg in the heap, with the cost of the whole way to its end.
struct cost_offer {
    int64_t cost;
    uint32_t parent;
    uint32_t link;
};

// Set `router`, `view` and `link_graph`, and zero the rest.
struct cost_search {
    struct cost_router *router;
    struct world_view *view;
    const struct link_graph *link_graph;
    int64_t known_cost;
    uint32_t first_corner;
    uint32_t goal;
    uint64_t visit;
    ARRAY(struct cost_node) nodes;
    ARRAY(struct cost_sight) sights;
    ARRAY(struct cost_offer) offers;
    min_heap heap;
    terminal_array terminals;
    struct obstacle_corners obstacle_corners;
    index_array nearby;
};

// Searches from the start of the link graph to its goal, which is at `goal`. Returns false if it
// finds no way that is cheaper than `known_cost`. Otherwise it replaces `walk` with the way.
bool cost_search_run(struct cost_search *search, const struct waypoint *goal, int64_t known_cost,
                     waypoint_array *walk);

void cost_search_finish(struct cost_search *search);
