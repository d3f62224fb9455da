// Which nodes are alive. Each has a lease, which it renews by compare-and-set.
//
// A node is *fit* until HOLD_MS after it sent the last renewal that it has seen come back through
// the watch, and acts only while it is. Another may delete a lease that it has seen unchanged for
// LEASE_MS, again by compare-and-set. The first span starts no later than the second and is
// shorter, and each is measured on one machine's own clock. So a node has stopped acting before
// anyone takes it for dead, whatever the clocks say and however long it was paused.
#pragma once

#include "cluster/fellows.h"

enum {
    LEASE_MS = 4000,
    HOLD_MS = 3000,
};

struct leases {
    // This node's id. It takes a new one if it finds that it has been taken for dead.
    uint64_t id;
    struct node_lease own;
    // As the watch last gave it.
    struct node_lease stored;
    uint64_t revision;
    int64_t heard_ms;
    int64_t rewatched_ms;
    int64_t fit_until_ms;
    bool fit;
    // Since when it has been fit, and has heard of its renewals promptly.
    int64_t steady_ms;
    bool clock_is_off;
    // The ids of dead nodes.
    struct table dead;
};

struct cluster;

void leases_open(struct cluster *cluster, const struct server_endpoint *server_endpoint);
void leases_hear(struct cluster *cluster, uint64_t node, const struct bus_entry *entry);
void leases_tend(struct cluster *cluster);

// Lets go of everything if the lease has run out. Call it whenever `now_ms` moves, first.
void leases_check(struct cluster *cluster);

// It is fit and connected, so a write is likely to work.
bool leases_can_write(const struct cluster *cluster);
bool leases_is_dead(const struct cluster *cluster, uint64_t node);
// May a lease be taken that has not changed since then?
bool leases_has_expired(const struct cluster *cluster, int64_t heard_ms);
