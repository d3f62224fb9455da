// Gives access to the search's nodes, and puts a node's legs on the heap when it is closed.
#pragma once

#include "nav/planners/corner_query.h"

enum {
    // Joining every pair of object corners takes quadratic time. Corners past this count are
    // clutter, and the first pass joins them only to those nearby.
    CLUTTER_CORNERS = 96,
    CLUTTER_REACH_MM = 6000,
};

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

static inline bool is_in_clutter(const struct corner_search *search, uint32_t node)
{
    return search->is_first_pass && node >= search->first_corner + CLUTTER_CORNERS;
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

// Offers the leg along a line of sight from the closed node `from`.
void frontier_offer_sight(struct corner_search *search, uint32_t from, struct search_sight sight);

void frontier_close(struct corner_search *search, uint32_t node, struct search_offer way);
