// One node of a world that several servers share through NATS. docs/cluster.md describes the
// design.
//
// A node is a sim_driver, which stands between a server and its simulation or recorder. It is also
// that server's session store. Each folder includes only those that follow it in this list:
//
//     sessions/     logs clients in, stores their sessions and redirects them to other nodes
//     authority/    decides which node simulates a character, and relays commands to that node
//     replication/  keeps the ghosts of other nodes' characters up to date
//     edits/        stores the edits of the world, and applies them on every node
//     membership/   tracks the living nodes and their regions, and carries messages between them
//     core/         holds the state and the stored formats that the folders above share
//     nats/         speaks to NATS
#pragma once

#include "cluster/core/options.h"

struct cluster;

// Connects to NATS and checks the world against the cluster's. What the options point to must
// outlive the result. Returns NULL on an error, and in a build without NATS.
struct cluster *cluster_create(const struct world *world, struct cluster_options options,
                               struct error *error);
// Call it after the server is destroyed. Returns false if a fault stopped the node. Accepts NULL.
bool cluster_destroy(struct cluster *cluster, struct error *error);

// Returns the moment at which the world's time was 0, in milliseconds since 1970.
int64_t cluster_epoch_ms(const struct cluster *cluster);
// Returns the world's time now.
int64_t cluster_time_ms(const struct cluster *cluster);

// Returns the driver for one simulation. `inner` is a recorder's driver, or all zeros.
struct sim_driver cluster_driver(struct cluster *cluster, struct sim_driver inner);
