// A search among the corners of objects and walls on a grid. It finds the ways through gaps that no
// row of cells runs through, which the stamped search cannot.
//
// It is A* in which every pair of corners is joined, and a leg is checked only when it leaves the
// heap. Whatever blocks the leg then adds its own corners. It only improves on a way that is known,
// so it leaves out every corner that is too far aside for that, and it gives up among too many.
#pragma once

#include "nav/obstacles/piece_set.h"
#include "nav/obstacles/view.h"
#include "nav/zones/lattice.h"
#include "shared/base/heap.h"

struct gap_node {
    // Only an object's corner has neighbours. For any other node all three points are the same.
    struct corner corner;
    // The least that the rest of the way can cost.
    int64_t estimate;
    // The rest is set once the node is closed.
    bool is_closed;
    uint32_t cell;
    uint32_t parent;
    int64_t cost;
};

// A zeroed struct is empty.
struct gap_search {
    struct world_view *view;
    const struct lattice *lattice;
    int32_t y;
    int64_t known_cost;
    // The start, the goal, and then the rest.
    ARRAY(struct gap_node) nodes;
    min_heap heap;
    struct piece_set pieces;
    // True if a corner was left out for lack of room.
    bool is_full;
};

enum gap_result {
    GAP_FOUND,
    // No way that bends only at corners and at the route's points is cheaper than the known one.
    GAP_NONE,
    GAP_GAVE_UP,
};

// Looks for a way between the ends of `route` that costs less than `known_cost`, in the unit of
// line_cost. With GAP_FOUND it replaces `way` with the cheapest that bends only at such points.
enum gap_result gap_search_run(struct gap_search *search, struct world_view *view,
                               const struct lattice *lattice, const waypoint_array *route,
                               int64_t known_cost, waypoint_array *way);

void gap_search_finish(struct gap_search *search);
