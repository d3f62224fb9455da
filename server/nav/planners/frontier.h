// Gives access to the search's nodes, and puts a node's legs on the heap when it is closed.
#pragma once

#include "nav/planners/corner_query.h"

static inline const struct graph *graph_of(const struct corner_search *search)
{
    return &search->corners->bake->graph;
}

static inline struct search_node *state_of(struct corner_search *search, uint32_t node)
{
    struct search_node *node_state = &search->states.items[node];
    if (node_state->visit != search->visit) {
        *node_state = (struct search_node){.visit = search->visit, .estimate = -1};
    }
    return node_state;
}

// Returns a node's corner, or NULL for a vertex of the link graph.
static inline const struct corner *corner_of(const struct corner_search *search, uint32_t node)
{
    if (node < graph_of(search)->corner_count) {
        return &graph_of(search)->nodes.items[node].corner;
    }
    return node < search->first_corner
               ? NULL
               : &search->obstacle_corners.corners.items[node - search->first_corner].corner;
}

static inline const struct link_graph_vertex *vertex_of(const struct corner_search *search,
                                                        uint32_t node)
{
    return &search->corners->link_graph.vertices.items[node - graph_of(search)->corner_count];
}

static inline struct place place_of(const struct corner_search *search, uint32_t node)
{
    if (node < graph_of(search)->corner_count) {
        return graph_place(graph_of(search), node);
    }
    return node < search->first_corner
               ? vertex_of(search, node)->node.place
               : search->obstacle_corners.corners.items[node - search->first_corner].place;
}

static inline struct point2 point_of(const struct corner_search *search, uint32_t node)
{
    const struct corner *corner = corner_of(search, node);
    return corner ? corner->at : xz_of(vertex_of(search, node)->node.at);
}

static inline int64_t straight_cost(const struct corner_search *search, uint32_t node)
{
    return cost_between(point_of(search, node), search->corners->router.goal);
}

static inline bool is_tangent(const struct corner_search *search, uint32_t node,
                              struct point2 heading)
{
    const struct corner *corner = corner_of(search, node);
    return !corner || corner_side(corner, heading) != SIDE_NONE;
}

static inline bool are_tangent(const struct corner_search *search, uint32_t a, uint32_t b)
{
    struct point2 heading = point2_sub(point_of(search, b), point_of(search, a));
    return is_tangent(search, a, heading) && is_tangent(search, b, heading);
}

// Says whether reaching a node at this cost gains nothing. An exact search reopens closed nodes,
// since an object that is found later can give a corner a shorter path.
static inline bool is_settled(struct corner_search *search, uint32_t node, int64_t cost)
{
    const struct search_node *node_state = state_of(search, node);
    return node_state->closed && (!search->exact || cost >= node_state->cost);
}

// Makes room for that many nodes.
void frontier_reserve(struct corner_search *search, size_t count);

// Returns a node's estimate, capped by `ceiling`, which is the estimate by way of a neighbour.
int64_t frontier_estimate(struct corner_search *search, uint32_t node, int64_t ceiling);

// Returns the key in the heap of a way to a node.
int64_t frontier_key(const struct corner_search *search, int64_t cost, int64_t estimate);

// Returns the solid's side at a closed node if later legs must bend round it, or else SIDE_NONE.
// With a side, `heading` is that of the leg that arrives.
enum side frontier_bend(const struct corner_search *search, uint32_t node, struct point2 *heading);

// Offers the leg along a line of sight from the closed node `from`.
void frontier_offer_sight(struct corner_search *search, uint32_t from, struct search_sight sight);

void frontier_close(struct corner_search *search, uint32_t node, struct search_offer way);
