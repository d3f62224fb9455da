// The nodes of a cluster that a client has heard of or been at, and which of them to try next.
#pragma once

#include "proto/message.h"

enum {
    // Beyond this, the one that was heard of longest ago is forgotten.
    NODE_LIMIT = 32
};

struct node {
    char *host;
    uint16_t port;
    // What `host` stands for, as ENet keeps it, or 0 until it has been looked up.
    uint32_t ip;
    // Both count up: when it was last heard of, and last tried since the client had a connection.
    uint64_t heard;
    uint64_t tried;
};

// All zeros knows none. A node that is returned is valid until the next call.
struct nodes {
    ARRAY(struct node) list;
    uint64_t stamp;
};

struct node *nodes_hear(struct nodes *nodes, const char *host, uint16_t port);

// Puts a node at the end of the round.
void nodes_note_try(struct nodes *nodes, struct node *node);
// The one that has waited longest for a try. Of those that have had none, the last heard of.
struct node *nodes_next(struct nodes *nodes);
// Begins the round afresh.
void nodes_forget_tries(struct nodes *nodes);

void nodes_finish(struct nodes *nodes);
