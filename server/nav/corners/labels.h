// Hub labels on the corner graph, which turn a search into two short scans.
//
// Each node lists some hubs and its distance to them, such that any two nodes share a hub that lies
// on a shortest path between them. A node is its own hub without listing itself. A list is in the
// order of the edges by which its hubs are reached, so the hubs that a taut path can go on to are a
// prefix of one of its two runs.
//
// A scan mostly waits for memory, so vector instructions would not make it faster.
#pragma once

#include "nav/corners/graph.h"
#include "nav/corners/hub_paths.h"

enum {
    // A graph that passes any of these limits gets no labels.
    LABEL_ENTRY_LIMIT = 5 * 1000 * 1000,
    // Labels longer than this on average are slow to bake and no quicker than a search.
    LABEL_MEAN_LIMIT = 300,
    LABEL_NODE_LIMIT = 1 << 19,
    LABEL_COST_LIMIT = 1 << 30,
};

static inline size_t labels_entry_limit(const struct graph *graph)
{
    return (size_t)min_i64(LABEL_ENTRY_LIMIT, LABEL_MEAN_LIMIT * (int64_t)graph->node_count);
}

struct label_entry {
    // The hub's rank.
    uint32_t hub;
    uint32_t cost;
};

// The entries that share their first edge.
struct label_fan {
    struct point2 heading;
    uint32_t end;
};

// As with a node's edges, the run with the solid on the left starts at the split.
struct label_node {
    uint32_t rank;
    uint32_t first_entry;
    uint32_t split_entry;
    uint32_t first_fan;
    uint32_t split_fan;
};

// A zeroed struct has no labels.
struct labels {
    // One more than the graph has nodes.
    ARRAY(struct label_node) nodes;
    ARRAY(struct label_fan) fans;
    ARRAY(struct label_entry) entries;
    // For each entry, the position in `hub_paths` at which its path to the hub starts.
    index_array hub_path_starts;
    index_array hub_paths;
};

// Leaves `labels` empty if they would pass a limit. `bounds` holds every place to stand.
void labels_build(struct labels *labels, const struct graph *graph, struct bounds bounds,
                  const struct workers *workers);
void labels_finish(struct labels *labels);

// Some of a node's hubs: itself, and a run of its entries.
struct label_range {
    uint32_t rank;
    uint32_t first;
    uint32_t end;
};

static inline struct label_range labels_all(const struct labels *labels, uint32_t node)
{
    const struct label_node *label = &labels->nodes.items[node];
    return (struct label_range){label->rank, label->first_entry, label[1].first_entry};
}

// The hubs that a path can go on to if it comes up to a corner with this heading and the solid on
// this side: those whose first edge bends round the corner or goes straight on. SIDE_NONE gives
// all.
struct label_range labels_select(const struct labels *labels, uint32_t node, struct point2 heading,
                                 enum side solid);
