// Joins a cluster. The first node stores the cluster's config, and every later node must match it.
#pragma once

#include "cluster/core/context.h"

// Opens the buckets, and sets `cluster->clock` and `cluster->config`. It blocks, so call it before
// nats_start.
bool cluster_config_join(struct cluster *cluster, struct error *error);

// Stops this node if another node has replaced the config with a different one.
void cluster_config_on_change(struct cluster *cluster, const struct kv_entry *entry);
