// Joining a cluster: the first node writes down the world, and the others must have the same.
#pragma once

#include "cluster/clock.h"
#include "cluster/records.h"

struct cluster;

// Sets the clock and the charter. It blocks, so call it before bus_start.
bool charter_sign(struct cluster *cluster, struct error *error);

// Stops the node if another has replaced the charter.
void charter_hear(struct cluster *cluster, const struct bus_entry *entry);
