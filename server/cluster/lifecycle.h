// A node's progress from starting to stopped, and the health that it reports at /healthz.
#pragma once

#include "cluster/core/context.h"

// Moves the node to its next stage if it is ready, and logs changes in its connection to NATS.
void lifecycle_update(struct cluster *cluster);
