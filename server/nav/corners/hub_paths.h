// Stores the path to a hub from each node that lists it, laid out to be read in order.
//
// Those ways form a tree. It is cut into chains, each of which goes on through the child with the
// most nodes behind it. A chain is stored from its leaf upwards and ends in a jump to where it
// joins another, so reading a way waits for memory a few times in all, and not once a node.
#pragma once

#include "shared/geometry/polygon.h"

// A stored word is a node, or HUB_PATH_JUMP with the position to continue from, or HUB_PATH_END.
#define HUB_PATH_JUMP (UINT32_C(1) << 31)
#define HUB_PATH_END UINT32_MAX

// A node of a tree. Parents come before their children, and the root is first.
struct hub_path_step {
    uint32_t node;
    uint32_t parent;
    // Set by hub_paths_add: where its way to the root starts.
    uint32_t position;
};

void hub_paths_add(index_array *hub_paths, struct hub_path_step *steps, size_t count);

// Appends the nodes from a position to its root, both included.
void hub_paths_read(const index_array *hub_paths, uint32_t position, index_array *nodes);
