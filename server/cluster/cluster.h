// One node of a world that several servers share through NATS. docs/cluster.md has the design.
//
// It is a driver: it stands between a server and its simulation, or its recorder. It is also that
// server's registrar.
#pragma once

#include "cluster/nats_options.h"
#include "cluster/regions.h"
#include "sim/hosting/driver.h"

enum {
    CLUSTER_PRINT_BYTES = 32,
};

// Tells two things apart. All zeros stands for none.
struct print {
    uint8_t bytes[CLUSTER_PRINT_BYTES];
};

enum cluster_tone {
    CLUSTER_WARNING,
    CLUSTER_NEWS,
    CLUSTER_DETAIL,
};

struct cluster_options {
    struct nats_options nats;
    // 0 takes those of the cluster, or one region for a new cluster.
    int32_t columns;
    int32_t rows;
    // All nodes must agree on these three.
    struct print level;
    enum nav_planner planner;
    struct print key;
    // If no node is running, the level, the planner and the regions may replace the cluster's.
    bool takes_new_level;
    // How clients reach this node. NULL and 0 take what the server listens on.
    const char *host;
    int32_t port;
    const char *url;
    int32_t view_range_mm;
    // How long the characters of a failed node's clients wait for them.
    int32_t grace_ms;
    // Tells the operator.
    void (*say)(enum cluster_tone tone, const char *text);
};

struct cluster;

// Connects, and checks the world against the cluster's. What the options point to must outlive the
// result. Returns NULL on an error, and in a build without NATS.
struct cluster *cluster_create(const struct world *world, struct cluster_options options,
                               struct error *error);
// After the server. Returns false if the node ended over a fault. Accepts NULL.
bool cluster_destroy(struct cluster *cluster, struct error *error);

// When the world began, in milliseconds since 1970, and its time now.
int64_t cluster_epoch_ms(const struct cluster *cluster);
int64_t cluster_time_ms(const struct cluster *cluster);

// For one simulation. `inner` is a recorder's driver, or all zeros.
struct sim_driver cluster_driver(struct cluster *cluster, struct sim_driver inner);
