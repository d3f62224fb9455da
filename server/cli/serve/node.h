// The options that make `wend serve` a node of a cluster.
#pragma once

#include "cli/serve/storage.h"
#include "cluster/cluster.h"

enum {
    NODE_OPTION_COUNT = 10,
};

struct node_config {
    struct cluster_options options;
    const char *regions;
    const char *advertise;
    char host[PROTO_NAME_LIMIT + 1];
    // Whether each option was given.
    bool given[NODE_OPTION_COUNT];
    const struct cli_option *table;
    // The cluster is NULL without --nats. The caller destroys it after the server.
    struct cluster *cluster;
};

// Sets the defaults, and fills in NODE_OPTION_COUNT options, which must outlive `node`.
void node_init(struct node_config *node, struct cli_option *options);

// Parses the options' texts, and fails if they are invalid or conflict.
bool node_check(struct node_config *node, const struct listener *listener, struct error *error);

// With --nats, joins the cluster and copies its clock into the storage's options.
bool node_open(struct node_config *node, const struct listener *listener,
               struct storage_config *storage, const struct world *world, struct error *error);
