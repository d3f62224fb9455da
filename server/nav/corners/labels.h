// Hub labels on the corner graph, which turn a search into two short scans.
//
// Each node lists some hubs and its distance to them, such that any two nodes share a hub that lies
// on a shortest path between them. A node is its own hub without listing itself. A list is in the
// order of the edges by which its hubs are reached, so the hubs that a taut path can go on to are a
// prefix of one of its two runs.
//
// The path to a hub is not stored whole. An entry gives the shortcut to the first node on it that
// is a better hub than the entry's own node, and that node lists the same hub. A path takes about
// as many shortcuts as the logarithm of its nodes.
#pragma once

#include "nav/corners/graph.h"
#include "shared/base/bytes.h"
#include "world/large_array.h"

enum {
    // A graph that passes any of these limits gets no labels.
    LABEL_ENTRY_LIMIT = 5 * 1000 * 1000,
    // Labels longer than this on average are slow to bake and no quicker than a search.
    LABEL_MEAN_LIMIT = 300,
    LABEL_NODE_BITS = 19,
    LABEL_COST_LIMIT = 1 << 30,
};

static inline size_t labels_entry_limit(const struct graph *graph)
{
    return (size_t)min_i64(LABEL_ENTRY_LIMIT, LABEL_MEAN_LIMIT * (int64_t)graph->node_count);
}

#define LABEL_LONG_SHORTCUT (UINT32_C(1) << 31)

// The entries that share their first shortcut.
struct label_fan {
    uint32_t end;
    // A shortcut of one edge is the node that it leads to. Any other is LABEL_LONG_SHORTCUT with a
    // position in `shortcuts`.
    uint32_t shortcut;
};

// As with a node's edges, the run with the solid on the left starts at the split.
struct label_node {
    uint32_t first_entry;
    uint32_t first_fan;
    uint32_t split_fan;
};

// An entry has its hub in the low bits and its cost above those, in as few bytes as the level
// needs.
struct label_format {
    uint32_t entry_bytes;
    uint32_t hub_bits;
    uint64_t hub_mask;
    uint64_t cost_mask;
};

// A zeroed struct has no labels.
struct labels {
    // One more than the graph has nodes.
    ARRAY(struct label_node) nodes;
    ARRAY(struct label_fan) fans;
    struct label_format format;
    // Spare bytes follow the last entry, so that any entry can be read as a word.
    byte_array entries;
    // For each entry, the index of the same hub in the list at the end of its shortcut, modulo 256.
    byte_array onward;
    // A long shortcut is the number of its nodes and then those nodes, without the one that it
    // leaves.
    index_array shortcuts;
};

// Leaves `labels` empty if they would pass a limit. `bounds` holds every place to stand.
void labels_build(struct labels *labels, const struct graph *graph, struct bounds bounds,
                  const struct workers *workers);
void labels_finish(struct labels *labels);

// Returns a word whose low bytes are an entry. The format's masks pick its parts from that.
static inline uint64_t labels_word(const uint8_t *entry)
{
    return (uint64_t)entry[0] | (uint64_t)entry[1] << 8 | (uint64_t)entry[2] << 16 |
           (uint64_t)entry[3] << 24 | (uint64_t)entry[4] << 32 | (uint64_t)entry[5] << 40 |
           (uint64_t)entry[6] << 48 | (uint64_t)entry[7] << 56;
}

static inline const uint8_t *labels_entry(const struct labels *labels, uint32_t entry)
{
    return labels->entries.items + (size_t)entry * labels->format.entry_bytes;
}

static inline uint32_t labels_hub(const struct labels *labels, uint32_t entry)
{
    return (uint32_t)(labels_word(labels_entry(labels, entry)) & labels->format.hub_mask);
}

// A run of one node's entries.
struct label_range {
    uint32_t first;
    uint32_t end;
};

static inline struct label_range labels_all(const struct labels *labels, uint32_t node)
{
    const struct label_node *label = &labels->nodes.items[node];
    return (struct label_range){label->first_entry, label[1].first_entry};
}

// The entries whose first edge leaves with the solid on this side. A link's node has them all on
// the right.
static inline struct label_range labels_side(const struct labels *labels, uint32_t node,
                                             enum side solid)
{
    const struct label_node *label = &labels->nodes.items[node];
    uint32_t split = label->split_fan > 0 ? labels->fans.items[label->split_fan - 1].end : 0;
    return solid == SIDE_LEFT ? (struct label_range){split, label[1].first_entry}
                              : (struct label_range){label->first_entry, split};
}

__attribute__((always_inline)) static inline void labels_prefetch(const struct labels *labels,
                                                                  struct label_range range)
{
    large_array_prefetch(labels_entry(labels, range.first), 2 * (size_t)CACHE_LINE_BYTES);
}

// Describes how a path reaches a node: its heading, and the side on which the solid lies.
struct approach {
    uint32_t node;
    struct point2 heading;
    enum side solid;
};

static inline enum side other_side(enum side side)
{
    return (enum side)(0 - side);
}

// Does a path bend round the corner, or go straight on, if it leaves with this heading?
static inline bool approach_is_taut(struct approach approach, struct point2 onward)
{
    return approach.solid * cross(approach.heading, onward) >= 0;
}

// The hubs that a path can go on to if it makes this approach: those whose first edge bends round
// the corner or goes straight on. SIDE_NONE gives all.
struct label_range labels_select(const struct labels *labels, const struct graph *graph,
                                 struct approach approach);

// Appends the nodes that follow a node on its path to the hub of one of its entries.
void labels_read_path(const struct labels *labels, uint32_t node, uint32_t entry,
                      index_array *nodes);
