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
    // The limit counts each direction of an edge. That many edges take half a gigabyte.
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

struct graph_edge {
    uint32_t to;
    // NAV_NO_LINK on the ground.
    uint32_t link;
    int64_t cost;
};

struct graph {
    size_t corner_count;
    size_t node_count;
    // One more than `node_count`, to end the last node's edges.
    ARRAY(struct graph_node) nodes;
    ARRAY(struct graph_edge) edges;
};

// What a graph is built from.
struct graph_source {
    const struct navmesh *navmesh;
    const struct portals *portals;
    const struct links *links;
    const struct cell_points *entrances;
};

// Fails if there would be too many edges.
bool graph_build(struct graph *graph, const struct graph_source *source,
                 const struct workers *workers, struct error *error);
void graph_finish(struct graph *graph);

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
        struct point2 to = graph->nodes.items[graph->edges.items[i].to].corner.at;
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
    min_heap heap;
};

void graph_tree_grow(struct graph_tree *tree, const struct graph *graph, uint32_t root);
void graph_tree_finish(struct graph_tree *tree);
