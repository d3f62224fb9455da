// Ids for new characters, which each node takes in blocks from a common counter.
#pragma once

#include "cluster/bus/bus.h"

struct ids {
    // The counter: how many ids have been given out.
    int64_t given;
    uint64_t revision;
    bool asking;
    int64_t retry_ms;
    // The first id of a block that is kept ready, or 0.
    uint32_t spare;
    // The simulation has had a block.
    bool begun;
};

struct cluster;

void ids_hear(struct cluster *cluster, const struct bus_entry *entry);
void ids_tend(struct cluster *cluster);

// Gives the simulation a block if it needs one. Returns false if a `join` should wait for that.
bool ids_provide(struct cluster *cluster);
