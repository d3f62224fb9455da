// Decides which node holds which region. Each region has a lease, on the same terms as a node's.
//
// Every node computes the same even distribution from what the watch has delivered. It releases the
// regions outside its share, and takes those in its share once they are free.
#pragma once

#include "cluster/core/context.h"

struct region_state {
    // The lease as the watch last delivered it, with its revision and the time of that.
    struct region_lease lease;
    uint64_t revision;
    int64_t seen_ms;
    // When this node last wrote the lease.
    int64_t written_ms;
    // True once this node has begun to release the region.
    bool is_releasing;
    // True while this node holds a valid lease on the region and is not releasing it.
    bool is_own;
};

struct region_leases {
    struct region_state regions[REGION_LIMIT];
    size_t own_count;
    int64_t rebalanced_ms;
};

void region_leases_on_change(struct cluster *cluster, uint64_t region,
                             const struct kv_entry *entry);
void region_leases_update(struct cluster *cluster);

size_t region_leases_count_vacant(const struct cluster *cluster);
const struct region_state *region_leases_at(const struct cluster *cluster, struct point2 point);
// Returns true if this node holds a region within `reach_mm` of the point along both axes.
bool region_leases_is_near(const struct cluster *cluster, struct point2 point, int32_t reach_mm);
