// Decides which nodes are alive. Each node has a lease in NATS, which it renews by compare-and-set.
//
// A node's lease is *valid* until LEASE_VALID_MS after it sent the last renewal that the watch has
// confirmed, and the node simulates characters only during that time. Another node may delete a
// lease that it has seen unchanged for LEASE_MS, again by compare-and-set. The first interval
// starts no later than the second and is shorter, and each is measured on one machine's own clock.
// A node has therefore stopped before any other takes it for dead, whatever the clocks say and
// however long it was paused.
#pragma once

#include "cluster/core/context.h"

enum {
    LEASE_MS = 4000,
    LEASE_VALID_MS = 3000,
};

struct leases {
    // This node's id. The node takes a new id if it finds that its lease has been deleted.
    uint64_t id;
    // This node's lease as it was last sent.
    struct node_lease own;
    // This node's lease as the watch last delivered it, with its revision and the time of that.
    struct node_lease stored;
    uint64_t revision;
    int64_t seen_ms;
    // When the watch was last restarted.
    int64_t rewatched_ms;
    bool is_valid;
    int64_t valid_until_ms;
    // Since when the lease has been valid, with no long gap between confirmed renewals.
    int64_t steady_ms;
    // True while this machine's clock is more than CLOCK_TOLERANCE_MS from the NATS server's.
    bool clock_is_off;
    // The set of the ids of dead nodes.
    struct hash_map dead;
};

void leases_open(struct cluster *cluster, const struct server_endpoint *server_endpoint);
void leases_on_change(struct cluster *cluster, uint64_t node_id, const struct kv_entry *entry);
// Renews this node's lease if `may_renew` allows it, and deletes the expired leases of others.
void leases_update(struct cluster *cluster, bool may_renew);

// Reports the loss of the lease if it has run out. Call it first whenever `now_ms` advances.
void leases_check(struct cluster *cluster);

// Returns true if the lease is valid and NATS is connected, so that a write is likely to succeed.
bool leases_can_write(const struct cluster *cluster);
bool leases_is_dead(const struct cluster *cluster, uint64_t node_id);
// Returns true if a node's or region's lease that last changed at `seen_ms` may be taken away.
bool leases_has_expired(const struct cluster *cluster, int64_t seen_ms);
