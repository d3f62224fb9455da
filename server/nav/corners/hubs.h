// Chooses hubs greedily from a sample of shortest-path trees. The next hub is always the node that
// covers the most paths that are left, for the label entries that it would add.
#pragma once

#include "nav/corners/graph.h"

// A node of a tree. Parents come before their children, and the root is first.
struct tree_node {
    uint32_t node;
    uint32_t cost;
    // The index of the parent in the tree, and the edge that leads there among the node's own.
    uint32_t parent;
    uint32_t edge;
};

typedef ARRAY(struct tree_node) node_tree;

// A zeroed struct is empty.
struct hub_sample {
    // The slots of all the trees, one tree after another.
    ARRAY(struct hub_slot) slots;
    size_t tree_count;
};

void hub_sample_add(struct hub_sample *sample, const node_tree *tree);

// Appends `candidates` to `order`, best first: all of them if each is the root of a tree, and
// otherwise as many as the sample can judge. Empties the sample, and returns about how many more
// entries the labels will get.
size_t hubs_choose(struct hub_sample *sample, const struct graph *graph,
                   const index_array *candidates, index_array *order);
