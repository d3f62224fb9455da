// Which node holds which region. A region has a lease of its own, on the same terms as a node's.
//
// Every node works out the same fair share from what the watch has shown it. It gives up what is
// not in its share, and takes what is once that is free.
#pragma once

#include "cluster/records.h"
#include "cluster/regions.h"

struct tenancy {
    struct region_lease lease;
    uint64_t revision;
    int64_t heard_ms;
    // When this node last wrote to it, and whether that was to give it up.
    int64_t written_ms;
    bool yielded;
    // This node acts for it.
    bool is_own;
};

struct tenure {
    struct tenancy regions[REGION_LIMIT];
    size_t own_count;
    int64_t tended_ms;
};

struct cluster;

void tenure_hear(struct cluster *cluster, uint64_t region, const struct bus_entry *entry);
void tenure_tend(struct cluster *cluster);

size_t tenure_count_vacant(const struct cluster *cluster);
const struct tenancy *tenure_at(const struct cluster *cluster, struct point2 point);
// Does this node hold a region within that distance, along both axes?
bool tenure_is_near(const struct cluster *cluster, struct point2 point, int32_t reach_mm);
