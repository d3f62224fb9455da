// The nodes of a cluster that a client knows of, and which of them to try next.
#pragma once

#include "proto/message.h"

enum {
    // Beyond this count, the node that was named longest ago is forgotten.
    KNOWN_NODE_LIMIT = 32
};

struct known_node {
    char *host;
    uint16_t port;
    // The address of `host`, in network byte order, or 0 until it has been looked up.
    uint32_t ip;
    // Values of the list's `stamp`: when the node was last named, and when it was last tried. A
    // `welcome` resets the second to 0.
    uint64_t named;
    uint64_t tried;
};

// All zeros is an empty list. A returned node is valid until the next call.
struct known_nodes {
    ARRAY(struct known_node) list;
    uint64_t stamp;
};

struct known_node *known_nodes_add(struct known_nodes *nodes, const char *host, uint16_t port);

// Moves a node to the end of the round robin.
void known_nodes_note_try(struct known_nodes *nodes, struct known_node *node);
// Returns the node that has waited longest for a try. Among untried ones, the last named wins. The
// list must not be empty.
struct known_node *known_nodes_next(struct known_nodes *nodes);
// Restarts the round robin.
void known_nodes_forget_tries(struct known_nodes *nodes);

void known_nodes_finish(struct known_nodes *nodes);
