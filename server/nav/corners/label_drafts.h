// Finds the entries of the hub labels, by pruned landmark labelling.
//
// Hubs take turns, best first. Each searches outwards and enters itself at the nodes that it
// reaches, but stops wherever earlier hubs already give the distance. Hubs of one batch do not see
// each other's entries, which costs a few spare ones and makes the result independent of threads.
//
// The same search from other nodes shows which paths no hub covers yet. So the work goes in rounds:
// take a sample of such trees, choose the next hubs from them (see hubs.h), and enter those.
#pragma once

#include "nav/corners/labels.h"

struct draft_entry {
    uint32_t hub_rank;
    uint32_t cost;
    // The first edge towards the hub, among the node's own.
    uint32_t step;
    // The index of the same hub in the draft at the end of that edge, unless the hub is there.
    uint32_t onward;
};

// A node's entries, by rank.
struct label_draft {
    struct draft_entry *items;
    uint32_t count;
    uint32_t capacity;
};

struct label_drafts {
    size_t node_count;
    // There is a draft and a rank for each node. One that is no hub yet has the rank NO_NODE.
    struct label_draft *items;
    uint32_t *ranks;
    // The hubs, best first.
    index_array order;
};

// Returns false if a limit is passed. The drafts must be finished in either case.
bool drafts_build(struct label_drafts *drafts, const struct graph *graph,
                  const struct workers *workers);
void drafts_finish(struct label_drafts *drafts);
