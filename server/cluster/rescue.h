// Finding the characters of dead nodes. Whoever holds the region that one was last in claims it.
#pragma once

#include "cluster/bus/bus.h"

struct rescue {
    // A node has died, or this one has gained a region, since the last scan began.
    bool is_due;
    int64_t due_ms;
    bool is_scanning;
};

struct cluster;

void rescue_soon(struct cluster *cluster);
void rescue_tend(struct cluster *cluster);

void rescue_hear_find(struct cluster *cluster, const struct bus_entry *entry);
void rescue_hear_end(struct cluster *cluster, bool is_whole);
