#include "cluster/state.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    RENEW_MS = 500,
    // What the others are told has changed, or the last renewal has not come back.
    HURRIED_RENEW_MS = 100,
    // With no renewal for this long, the watch may have stalled, and others may be cut off too.
    SILENCE_MS = 1500,
};

void leases_open(struct cluster *cluster, const struct server_endpoint *server_endpoint)
{
    const struct cluster_options *options = &cluster->options;
    struct node_lease *own = &cluster->leases.own;
    cluster->leases.id = id_at_random();
    cluster->leases.rewatched_ms = cluster->now_ms;
    own->sent_ms = cluster->now_ms - RENEW_MS;
    own->address = bus_address(cluster->bus);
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
    return cluster->leases.fit && bus_is_connected(cluster->bus);
}

bool leases_is_dead(const struct cluster *cluster, uint64_t node)
{
    return table_find(&cluster->leases.dead, node) != NULL;
}

// After NATS has been away, every node gets a whole lease's time to come back.
bool leases_has_expired(const struct cluster *cluster, int64_t heard_ms)
{
    const struct leases *leases = &cluster->leases;
    return leases_can_write(cluster) && cluster->now_ms - leases->heard_ms < SILENCE_MS &&
           cluster->now_ms - max_i64(heard_ms, leases->steady_ms) >= LEASE_MS;
}

static void lapse(struct cluster *cluster)
{
    if (cluster->leases.fit) {
        cluster->leases.fit = false;
        wards_freeze_all(cluster);
    }
}

void leases_check(struct cluster *cluster)
{
    if (cluster->leases.fit && cluster->now_ms >= cluster->leases.fit_until_ms) {
        cluster_say(cluster, CLUSTER_WARNING,
                    "this node has not renewed its lease in time, so it stops acting until it has");
        lapse(cluster);
    }
}

static void check_clock(struct cluster *cluster)
{
    int64_t offset_ms = shared_clock_offset_ms(&cluster->clock);
    bool is_off = llabs(offset_ms) > CLOCK_TOLERANCE_MS;
    if (is_off && !cluster->leases.clock_is_off) {
        cluster_say(cluster, CLUSTER_WARNING,
                    "this machine's clock is %lld ms %s the NATS server's, so it takes no region",
                    llabs(offset_ms), offset_ms > 0 ? "ahead of" : "behind");
    } else if (!is_off && cluster->leases.clock_is_off) {
        cluster_say(cluster, CLUSTER_WARNING, "this machine's clock is right again");
    }
    cluster->leases.clock_is_off = is_off;
}

static void hear_own(struct cluster *cluster, const struct bus_entry *entry,
                     const struct node_lease *lease)
{
    struct leases *leases = &cluster->leases;
    if (!leases->fit || cluster->now_ms - leases->heard_ms >= SILENCE_MS) {
        leases->steady_ms = cluster->now_ms;
    }
    leases->stored = *lease;
    leases->revision = entry->revision;
    leases->heard_ms = cluster->now_ms;
    leases->fit_until_ms = lease->sent_ms + HOLD_MS;
    shared_clock_sample(&cluster->clock, lease->sent_ms, entry->stored_ms, entry->came_ms);
    check_clock(cluster);
    if (!leases->fit && cluster->now_ms < leases->fit_until_ms) {
        leases->fit = true;
        if (cluster->stage != STAGE_STARTING) {
            cluster_say(cluster, CLUSTER_WARNING, "this node has its lease again");
        }
    }
}

// Its characters and sessions are then claimed anew, each unless another node has been quicker.
static void hear_own_death(struct cluster *cluster)
{
    lapse(cluster);
    if (cluster->stage == STAGE_LEAVING) {
        cluster_enter_stage(cluster, STAGE_ENDED);
        return;
    }
    cluster_say(cluster, CLUSTER_WARNING, "the others took this node for dead, so it joins anew");
    cluster->leases.id = id_at_random();
    cluster->leases.revision = 0;
    fellows_start_over(cluster);
}

void leases_hear(struct cluster *cluster, uint64_t node, const struct bus_entry *entry)
{
    struct node_lease lease = {0};
    struct codec codec = codec_reader(entry->value);
    code_node_lease(&codec, &lease);
    bool is_own = node == cluster->leases.id;
    if (node == 0 || (codec.failed && !entry->deleted)) {
        return;
    }
    if (entry->deleted) {
        table_put(&cluster->leases.dead, node, cluster);
        rescue_soon(cluster);
    }
    if (entry->deleted && is_own) {
        hear_own_death(cluster);
    } else if (entry->deleted) {
        fellows_remove(cluster, node);
    } else if (is_own) {
        hear_own(cluster, entry, &lease);
    } else {
        fellows_update(cluster, node, &lease, entry);
    }
}

// The watch shows how each of these writes went, so none has a reply.
static void renew(struct cluster *cluster)
{
    struct leases *leases = &cluster->leases;
    struct node_lease *own = &leases->own;
    own->serves = cluster->stage == STAGE_SERVING;
    own->takes_regions = own->serves && !leases->clock_is_off;
    bool is_settled = cluster->stage != STAGE_LEAVING && own->sent_ms == leases->stored.sent_ms;
    bool has_news =
        own->serves != leases->stored.serves || own->takes_regions != leases->stored.takes_regions;
    int64_t pause_ms = is_settled ? RENEW_MS : HURRIED_RENEW_MS;
    if (cluster->now_ms - own->sent_ms < pause_ms && !(is_settled && has_news)) {
        return;
    }
    own->sent_ms = cluster->now_ms;
    struct bus_key key = key_for(BUCKET_WORLD, NODE_PREFIX, leases->id);
    if (cluster->stage == STAGE_LEAVING) {
        lapse(cluster);
        bus_delete(cluster->bus, key, leases->revision, (struct bus_call){0});
        return;
    }
    struct codec codec = cluster_writer(cluster);
    code_node_lease(&codec, own);
    bus_write(cluster->bus, key, bytes_of(&cluster->value), leases->revision, (struct bus_call){0});
}

static void bury_the_expired(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct fellow *fellow = &cluster->fellows.slots[i];
        if (fellow->id != 0 && leases_has_expired(cluster, fellow->renewed_ms) &&
            cluster->now_ms - fellow->buried_ms >= RENEW_MS) {
            cluster_say(cluster, CLUSTER_WARNING, "the node at %s:%d has let its lease expire",
                        fellow->lease.host, fellow->lease.port);
            fellow->buried_ms = cluster->now_ms;
            bus_delete(cluster->bus, key_for(BUCKET_WORLD, NODE_PREFIX, fellow->id),
                       fellow->revision, (struct bus_call){0});
        }
    }
}

void leases_tend(struct cluster *cluster)
{
    struct leases *leases = &cluster->leases;
    if (cluster->now_ms - max_i64(cluster->world_heard_ms, leases->rewatched_ms) >= SILENCE_MS) {
        leases->rewatched_ms = cluster->now_ms;
        bus_rewatch(cluster->bus);
    }
    // A recording can hold other nodes' characters only once ids come in blocks.
    if (cluster->ids.begun) {
        renew(cluster);
    }
    bury_the_expired(cluster);
}
