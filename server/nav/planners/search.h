// The complete search: A* over the static corners and those of the objects met so far.
//
// A leg is checked against the objects only when it leaves the heap. If a piece blocks it, that
// piece's corners join the graph, with a leg to everything that they see. So the search always runs
// in a world that has some of the objects, where every way of the real world is still open. It can
// miss no goal, and unweighted it finds the optimum.
//
// Those legs grow with the square of the objects met. So a search that meets many starts again in
// clutter, where each node looks for its own legs when it is closed. See clutter.h.
#pragma once

#include "nav/navmesh/sweep.h"
#include "nav/obstacles/depth_scan.h"
#include "nav/obstacles/obstacle_corners.h"
#include "nav/query/context.h"

// What the search knows about a node. Past the graph's corners come the link graph's vertices, and
// then the corners of objects.
struct search_node {
    uint64_t visit;
    int64_t cost;
    // The estimate is negative until it is first needed.
    int64_t estimate;
    uint32_t parent;
    uint32_t link;
    // The index of the node's latest line of sight plus 1, or 0 if it has none.
    uint32_t latest_sight;
    bool closed;
    // True if the node's scan met a piece that the ground may bury in places. A path may then need
    // a slack bend at the next node, to head for such a place.
    bool allows_slack;
    // In clutter, an object's corner goes by its neighbours' estimates until this is true.
    bool has_own_estimate;
};

// A line of sight that the graph does not have.
struct search_sight {
    uint32_t to;
    uint32_t earlier;
    int64_t cost;
};

// A leg in the heap.
struct search_offer {
    int64_t cost;
    uint32_t parent;
    uint32_t link;
};

// A zeroed struct is empty.
struct corner_search {
    struct query_context *context;
    struct corner_query *corners;
    bool exact;
    // The first pass is quicker, but may miss the goal. It leaves a corner only by legs that bend
    // round it, and its scans are not thorough.
    bool is_first_pass;
    bool is_in_clutter;
    uint32_t first_corner;
    uint32_t goal;
    uint64_t visit;
    ARRAY(struct search_node) states;
    ARRAY(struct search_sight) sights;
    ARRAY(struct search_offer) offers;
    min_heap heap;
    struct sweep sweep;
    struct cell_points cell_points;
    struct obstacle_corners obstacle_corners;
    struct depth_scan scan;
    index_array in_sight;
};

enum search_state {
    SEARCH_RUNNING,
    SEARCH_FOUND,
    // Nothing that is left can be clearly shorter than the way that the caller has.
    SEARCH_OUTDONE,
    SEARCH_EXHAUSTED,
};

// Starts a search from the start to the goal of the query's link graph. Until it ends, only
// router_find_on_ground may use the router.
void search_begin(struct corner_search *search, struct query_context *context,
                  const struct waypoint *goal, bool exact);

// Takes one leg off the heap. `known_cost` is that of a way already found, or COST_INFINITE.
enum search_state search_step(struct corner_search *search, int64_t known_cost);

// After SEARCH_FOUND, replaces `walk` with the way.
void search_read(struct corner_search *search, waypoint_array *walk);

// After SEARCH_EXHAUSTED, these say whether the search reached a vertex of the link graph, and
// whether it can reach a free place.
bool search_reached_vertex(struct corner_search *search, uint32_t vertex);
bool search_reaches(struct corner_search *search, struct place place);

// After SEARCH_EXHAUSTED, returns a rectangle round all the ground that the search can reach.
struct bounds search_reached_bounds(const struct corner_search *search);

void search_finish(struct corner_search *search);
