// Stands in for the cluster in a build without NATS.
#include "cluster/cluster.h"

struct cluster *cluster_create(const struct world *world, struct cluster_options options,
                               struct error *error)
{
    (void)world;
    (void)options;
    error_set(error, "this wend has no NATS; build it with -Dcluster=enabled");
    return NULL;
}

bool cluster_destroy(struct cluster *cluster, struct error *error)
{
    (void)cluster;
    (void)error;
    return true;
}

// These are unreachable, because cluster_create never returns a cluster.

int64_t cluster_epoch_ms(const struct cluster *cluster)
{
    (void)cluster;
    abort();
}

int64_t cluster_time_ms(const struct cluster *cluster)
{
    (void)cluster;
    abort();
}

struct sim_driver cluster_driver(struct cluster *cluster, struct sim_driver inner)
{
    (void)cluster;
    (void)inner;
    abort();
}
