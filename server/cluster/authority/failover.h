// Takes over the characters of dead nodes.
//
// A node scans all character records, and claims those whose holder is dead and whose last position
// lies in one of its own regions.
#pragma once

#include "cluster/core/context.h"

struct failover {
    // True if a node has died, or this node has gained a region, since the last scan began.
    bool is_due;
    int64_t due_ms;
    bool is_scanning;
};

void failover_schedule(struct cluster *cluster);
void failover_update(struct cluster *cluster);

void failover_on_scan_entry(struct cluster *cluster, const struct kv_entry *entry);
void failover_on_scan_end(struct cluster *cluster, bool is_complete);
