// The settings of one node of a cluster.
#pragma once

#include "cluster/core/regions.h"
#include "cluster/nats/options.h"
#include "sim/hosting/driver.h"

enum {
    FINGERPRINT_BYTES = 32,
};

// A fingerprint of a level or a key. All zeros means that there is none.
struct fingerprint {
    uint8_t bytes[FINGERPRINT_BYTES];
};

// The severity of a line in the log.
enum cluster_log_level {
    CLUSTER_WARNING,
    CLUSTER_INFO,
    CLUSTER_DEBUG,
};

struct cluster_options {
    struct nats_options nats;
    // The grid of regions. 0 takes the cluster's grid, or one region for a new cluster.
    int32_t columns;
    int32_t rows;
    // All nodes must have the same level, planner and key.
    struct fingerprint level;
    enum nav_planner planner;
    struct fingerprint key;
    // The level has mesh ground, and has a model whose shape comes from a mesh file.
    bool has_mesh_ground;
    bool has_mesh_model;
    // This is the level as the first release read it, if it has named areas. Otherwise it is zeros.
    struct fingerprint level_without_named_areas;
    // If no node is running, the level, the planner and the regions may replace the cluster's.
    bool takes_new_level;
    // The address at which clients reach this node. NULL and 0 take what the server listens on.
    const char *host;
    int32_t port;
    const char *url;
    int32_t view_range_mm;
    // How long a session survives the failure of its node, so that the client can resume elsewhere.
    int32_t grace_ms;
    // Writes a line to the log.
    void (*write_log)(enum cluster_log_level severity, const char *text);
};
