// Hub labels on the corner graph, which turn a search into two short scans.
//
// Each node lists some hubs and its distance to them, such that any two nodes share a hub that lies
// on a shortest path between them. A node is its own hub without listing itself. A list is in the
// order of the edges by which its hubs are reached, so the hubs that a taut path can go on to are a
// prefix of one of its two runs.
#pragma once

#include "nav/corners/graph.h"

enum {
    // Past any of these, a graph gets no labels.
    LABEL_ENTRY_LIMIT = 7 * 1000 * 1000,
    LABEL_NODE_LIMIT = 1 << 19,
    LABEL_COST_LIMIT = 1 << 30,
};

struct label_entry {
    // The hub's rank.
    uint32_t hub;
    uint32_t cost;
};

// The first step towards an entry's hub.
struct label_hop {
    // Among the node's edges.
    uint16_t edge;
    // The same hub among the next node's entries, unless that node is the hub.
    uint16_t entry;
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

// All zeros is no labels.
struct labels {
    // One more than the graph has nodes.
    ARRAY(struct label_node) nodes;
    ARRAY(struct label_fan) fans;
    ARRAY(struct label_entry) entries;
    ARRAY(struct label_hop) hops;
};

// Leaves `labels` empty if they would pass a limit. `bounds` holds every place to stand.
void labels_build(struct labels *labels, const struct graph *graph, struct bounds bounds,
                  const struct workers *workers);
void labels_finish(struct labels *labels);
