// Allocates the ids of new characters. Each node takes them in blocks from a counter in NATS.
#pragma once

#include "cluster/core/context.h"

struct character_ids {
    // The value of the counter, which is how many ids all nodes have taken.
    int64_t allocated;
    uint64_t revision;
    bool call_in_flight;
    int64_t retry_ms;
    // The first id of a block that is kept in reserve, or 0.
    uint32_t spare_block;
    // True once the simulation has been given its first block.
    bool has_block;
};

void ids_on_change(struct cluster *cluster, const struct kv_entry *entry);
void ids_update(struct cluster *cluster);

// Gives the simulation a block if it needs one. Returns false if a `join` must wait for a block.
bool ids_provide(struct cluster *cluster);
