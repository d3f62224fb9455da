#include "cluster/membership/leases.h"

#include "cluster/membership/nodes.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    RENEW_MS = 500,
    // The interval while the last renewal is unconfirmed, or while the node is leaving.
    FAST_RENEW_MS = 100,
    // If no renewal is confirmed for this long, the watch may have stalled, and other nodes may be
    // cut off too.
    SILENCE_MS = 1500,
};

void leases_open(struct cluster *cluster, const struct server_endpoint *server_endpoint)
{
    const struct cluster_options *options = &cluster->options;
    struct node_lease *own = &cluster->leases->own;
    cluster->leases->id = id_at_random();
    cluster->leases->rewatched_ms = cluster->now_ms;
    own->sent_ms = cluster->now_ms - RENEW_MS;
    own->address = nats_address(cluster->nats);
    own->port = options->port != 0 ? options->port : server_endpoint->port;
    own->key = options->key;
    const char *host = options->host ? options->host : server_endpoint->address;
    snprintf(own->host, sizeof own->host, "%s", host);
    if (options->url) {
        snprintf(own->url, sizeof own->url, "%s", options->url);
    } else {
        snprintf(own->url, sizeof own->url, "ws://%s:%d/ws", host, server_endpoint->http_port);
    }
}

bool leases_can_write(const struct cluster *cluster)
{
    return cluster->leases->is_valid && nats_is_connected(cluster->nats);
}

bool leases_is_dead(const struct cluster *cluster, uint64_t node_id)
{
    return hash_map_find(&cluster->leases->dead, number_key(node_id)) != NULL;
}

// After an outage of NATS, every node gets a full LEASE_MS to renew.
bool leases_has_expired(const struct cluster *cluster, int64_t seen_ms)
{
    const struct leases *leases = cluster->leases;
    return leases_can_write(cluster) && cluster->now_ms - leases->seen_ms < SILENCE_MS &&
           cluster->now_ms - max_i64(seen_ms, leases->steady_ms) >= LEASE_MS;
}

static void lose_lease(struct cluster *cluster)
{
    if (cluster->leases->is_valid) {
        cluster->leases->is_valid = false;
        cluster->nodes->listener->lease_lost(cluster);
    }
}

void leases_check(struct cluster *cluster)
{
    if (cluster->leases->is_valid && cluster->now_ms >= cluster->leases->valid_until_ms) {
        cluster_log(cluster, CLUSTER_WARNING,
                    "this node has not renewed its lease in time, so it stops acting until it has");
        lose_lease(cluster);
    }
}

static void check_clock(struct cluster *cluster)
{
    int64_t offset_ms = shared_clock_offset_ms(&cluster->clock);
    bool is_off = llabs(offset_ms) > CLOCK_TOLERANCE_MS;
    if (is_off && !cluster->leases->clock_is_off) {
        cluster_log(cluster, CLUSTER_WARNING,
                    "this machine's clock is %lld ms %s the NATS server's, so it takes no region",
                    llabs(offset_ms), offset_ms > 0 ? "ahead of" : "behind");
    } else if (!is_off && cluster->leases->clock_is_off) {
        cluster_log(cluster, CLUSTER_WARNING, "this machine's clock is right again");
    }
    cluster->leases->clock_is_off = is_off;
}

static void on_own_renewal(struct cluster *cluster, const struct kv_entry *entry,
                           const struct node_lease *lease)
{
    struct leases *leases = cluster->leases;
    if (!leases->is_valid || cluster->now_ms - leases->seen_ms >= SILENCE_MS) {
        leases->steady_ms = cluster->now_ms;
    }
    leases->stored = *lease;
    leases->revision = entry->revision;
    leases->seen_ms = cluster->now_ms;
    leases->valid_until_ms = lease->sent_ms + LEASE_VALID_MS;
    shared_clock_sample(&cluster->clock, lease->sent_ms, entry->stored_ms, entry->received_ms);
    check_clock(cluster);
    if (!leases->is_valid && cluster->now_ms < leases->valid_until_ms) {
        leases->is_valid = true;
        if (cluster->stage != STAGE_STARTING) {
            cluster_log(cluster, CLUSTER_WARNING, "this node has its lease again");
        }
    }
}

// A node whose lease was deleted rejoins under a new id. It then claims its characters and sessions
// again, unless another node has taken them.
static void on_own_renewal_death(struct cluster *cluster)
{
    lose_lease(cluster);
    if (cluster->stage == STAGE_LEAVING) {
        cluster_enter_stage(cluster, STAGE_ENDED);
        return;
    }
    cluster_log(cluster, CLUSTER_WARNING, "the others took this node for dead, so it joins anew");
    cluster->leases->id = id_at_random();
    cluster->leases->revision = 0;
    nodes_reset(cluster);
}

void leases_on_change(struct cluster *cluster, uint64_t node_id, const struct kv_entry *entry)
{
    struct node_lease lease = {0};
    struct codec codec = codec_reader(entry->value);
    code_node_lease(&codec, &lease);
    bool is_own = node_id == cluster->leases->id;
    if (node_id == 0 || (codec.failed && !entry->deleted)) {
        return;
    }
    if (entry->deleted) {
        hash_map_insert(&cluster->leases->dead, number_key(node_id));
        cluster->nodes->listener->failover_due(cluster);
    }
    if (entry->deleted && is_own) {
        on_own_renewal_death(cluster);
    } else if (entry->deleted) {
        nodes_remove(cluster, node_id);
    } else if (is_own) {
        on_own_renewal(cluster, entry, &lease);
    } else {
        nodes_on_lease(cluster, node_id, &lease, entry);
    }
}

// Renews or deletes this node's lease. The watch shows the outcome, so the calls need no reply.
static void renew(struct cluster *cluster)
{
    struct leases *leases = cluster->leases;
    struct node_lease *own = &leases->own;
    own->serves = cluster->stage == STAGE_SERVING;
    own->takes_regions = own->serves && !leases->clock_is_off;
    bool is_settled = cluster->stage != STAGE_LEAVING && own->sent_ms == leases->stored.sent_ms;
    bool has_changed =
        own->serves != leases->stored.serves || own->takes_regions != leases->stored.takes_regions;
    int64_t pause_ms = is_settled ? RENEW_MS : FAST_RENEW_MS;
    if (cluster->now_ms - own->sent_ms < pause_ms && !(is_settled && has_changed)) {
        return;
    }
    own->sent_ms = cluster->now_ms;
    struct kv_key key = key_for(BUCKET_WORLD, NODE_PREFIX, leases->id);
    if (cluster->stage == STAGE_LEAVING) {
        lose_lease(cluster);
        kv_delete(cluster->nats, key, leases->revision, (struct kv_call){0});
        return;
    }
    struct codec codec = cluster_writer(cluster);
    code_node_lease(&codec, own);
    kv_write(cluster->nats, key, bytes_of(&cluster->value), leases->revision, (struct kv_call){0});
}

static void delete_expired(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct cluster_node *node = &cluster->nodes->slots[i];
        if (node->id != 0 && leases_has_expired(cluster, node->renewed_ms) &&
            cluster->now_ms - node->deleted_ms >= RENEW_MS) {
            cluster_log(cluster, CLUSTER_WARNING, "the node at %s:%d has let its lease expire",
                        node->lease.host, node->lease.port);
            node->deleted_ms = cluster->now_ms;
            kv_delete(cluster->nats, key_for(BUCKET_WORLD, NODE_PREFIX, node->id), node->revision,
                      (struct kv_call){0});
        }
    }
}

void leases_update(struct cluster *cluster, bool may_renew)
{
    struct leases *leases = cluster->leases;
    if (cluster->now_ms - max_i64(cluster->world_seen_ms, leases->rewatched_ms) >= SILENCE_MS) {
        leases->rewatched_ms = cluster->now_ms;
        kv_restart_watch(cluster->nats);
    }
    if (may_renew) {
        renew(cluster);
    }
    delete_expired(cluster);
}
