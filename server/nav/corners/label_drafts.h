// Finds the entries of the hub labels, by pruned landmark labelling.
//
// Hubs take turns, best first. Each searches outwards and enters itself at the nodes that it
// reaches, but stops wherever earlier hubs already give the distance. Hubs of one batch do not see
// each other's entries, which costs a few spare ones and makes the result independent of threads.
#pragma once

#include "nav/corners/labels.h"

struct draft_entry {
    struct label_entry entry;
    // The first edge towards the hub, among the node's own.
    uint32_t edge;
    uint32_t hub_path_start;
};

// A node's entries, by rank.
struct label_draft {
    struct draft_entry *items;
    uint32_t count;
    uint32_t capacity;
};

// Fills an empty draft for each node, and adds the paths to the hubs to `hub_paths`. `order` lists
// the nodes by rank, and `ranks` is its inverse. Returns false if a limit is passed.
bool drafts_fill(struct label_draft *drafts, index_array *hub_paths, const struct graph *graph,
                 const uint32_t *order, const uint32_t *ranks, const struct workers *workers);
