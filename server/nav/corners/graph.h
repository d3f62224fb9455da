// The corner graph: every straight leg that a shortest path through the static world can have.
//
// Its nodes are the ground's corners and then the nodes of the authored graphs. Two of them are
// joined by a link, or by a line of sight that is tangent at each end that is a corner. One-way and
// closed links count as open, so no path is ever shorter than the graph says.
#pragma once

#include "baking/workers.h"
#include "nav/links/links.h"
#include "nav/navmesh/sweep.h"
#include "shared/base/heap.h"

enum {
    // The limit counts each direction of an edge. That many edges take 128 MB.
    GRAPH_EDGE_LIMIT = 32 * 1000 * 1000
};

struct graph_node {
    // Only `at` is set for a link's node.
    struct corner corner;
    int32_t y;
    uint32_t cell;
    // Edges that keep the solid on their right come first, and from `split` those that keep it on
    // their left. In each run the sharpest turn round the corner is first. A link's node has them
    // all in its first run.
    uint32_t first;
    uint32_t split;
};

// An edge as it is read. The graph stores most edges in less space.
struct graph_edge {
    uint32_t to;
    // NAV_NO_LINK on the ground.
    uint32_t link;
    int64_t cost;
};

// An entry of `edges` with this bit is an index into `full_edges`.
#define GRAPH_FULL_EDGE (UINT32_C(1) << 31)

struct graph {
    size_t corner_count;
    size_t node_count;
    // One more than `node_count`, to end the last node's edges.
    ARRAY(struct graph_node) nodes;
    // The node that each edge leads to. Read these three with graph_edge_at.
    index_array edges;
    // The cost of each edge. This is empty if edges cost their length.
    index_array costs;
    // The links, and the edges whose cost needs more than 32 bits.
    ARRAY(struct graph_edge) full_edges;
    // About how many corners can be seen from one. Only graph_build sets this.
    size_t mean_view;
    // The lines of sight would pass the limit, so the edges are only the links. See sights.h.
    bool lacks_sights;
};

// What a graph is built from.
struct graph_source {
    const struct navmesh *navmesh;
    const struct portals *portals;
    const struct links *links;
    const struct cell_points *entrances;
};

void graph_build(struct graph *graph, const struct graph_source *source,
                 const struct workers *workers);
void graph_finish(struct graph *graph);

// Halves the memory of graph_build's edges. Their costs are then worked out whenever they are read.
void graph_drop_costs(struct graph *graph);

// These are the steps of graph_build, for a graph that has other edges. The first starts the graph,
// with a further node for each of the navmesh's `vertices`. The second calls `join_all` twice,
// which must make the same calls of graph_join each time. Each of those adds an edge both ways.
void graph_add_nodes(struct graph *graph, const struct navmesh *navmesh, const struct links *links,
                     const index_array *vertices);
void graph_add_edges(struct graph *graph, void (*join_all)(void *context), void *context,
                     const struct workers *workers);
void graph_join(struct graph *graph, uint32_t from, struct graph_edge edge);

static inline struct place graph_place(const struct graph *graph, uint32_t node)
{
    const struct graph_node *item = &graph->nodes.items[node];
    return (struct place){at_height(item->corner.at, item->y), item->cell};
}

// Says whether a line of sight with this heading may end at the node.
static inline bool graph_is_tangent(const struct graph *graph, size_t node, struct point2 heading)
{
    return node >= graph->corner_count ||
           corner_side(&graph->nodes.items[node].corner, heading) != SIDE_NONE;
}

static inline uint32_t graph_edge_end(const struct graph *graph, uint32_t edge)
{
    uint32_t entry = graph->edges.items[edge];
    return entry < GRAPH_FULL_EDGE ? entry : graph->full_edges.items[entry - GRAPH_FULL_EDGE].to;
}

// `edge` is one of those that leave the node `from`.
static inline struct graph_edge graph_edge_at(const struct graph *graph, uint32_t from,
                                              uint32_t edge)
{
    uint32_t entry = graph->edges.items[edge];
    if (entry >= GRAPH_FULL_EDGE) {
        return graph->full_edges.items[entry - GRAPH_FULL_EDGE];
    }
    if (graph->costs.count > 0) {
        return (struct graph_edge){entry, NAV_NO_LINK, graph->costs.items[edge]};
    }
    const struct graph_node *nodes = graph->nodes.items;
    int64_t length = cost_between(nodes[from].corner.at, nodes[entry].corner.at);
    return (struct graph_edge){entry, NAV_NO_LINK, max_i64(1, length)};
}

// The edges from `first` up to `end`.
struct edge_run {
    uint32_t first;
    uint32_t end;
};

// The edges that leave a node with the solid on this side. SIDE_NONE gives all.
static inline struct edge_run graph_side_edges(const struct graph *graph, uint32_t node,
                                               enum side solid)
{
    const struct graph_node *item = &graph->nodes.items[node];
    return (struct edge_run){solid == SIDE_LEFT ? item->split : item->first,
                             solid == SIDE_RIGHT ? item->split : item[1].first};
}

// Returns the edges by which a shortest path can go on if it arrives with this heading. They bend
// round the corner or go straight on.
static inline struct edge_run graph_taut_edges(const struct graph *graph, uint32_t node,
                                               struct point2 heading, enum side solid)
{
    struct edge_run run = graph_side_edges(graph, node, solid);
    struct point2 at = graph->nodes.items[node].corner.at;
    for (uint32_t i = run.first; solid != SIDE_NONE && i < run.end; i++) {
        struct point2 to = graph->nodes.items[graph_edge_end(graph, i)].corner.at;
        if (solid * cross(heading, point2_sub(to, at)) < 0) {
            run.end = i;
        }
    }
    return run;
}

// The shortest ways from one node. A zeroed struct is empty.
struct graph_tree {
    // COST_INFINITE for a node that cannot be reached.
    int64_t *costs;
    uint32_t *parents;
    // The nodes reached, nearest first.
    index_array order;
    // The nodes that wait, as a heap in which each can move up, and each node's index in it.
    min_heap heap;
    uint32_t *positions;
};

void graph_tree_grow(struct graph_tree *tree, const struct graph *graph, uint32_t root);
void graph_tree_finish(struct graph_tree *tree);
