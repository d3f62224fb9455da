#include "cluster/membership/region_leases.h"

#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"

enum {
    REBALANCE_MS = 20,
    RENEW_MS = 1000,
    // A write is repeated if the watch has not delivered it within this time.
    RETRY_MS = 250,
};

void region_leases_on_change(struct cluster *cluster, uint64_t region, const struct kv_entry *entry)
{
    if (region >= regions_count(&cluster->regions)) {
        return;
    }
    struct region_state *state = &cluster->region_leases->regions[region];
    struct codec codec = codec_reader(entry->value);
    code_region_lease(&codec, &state->lease);
    state->revision = entry->revision;
    state->seen_ms = max_i64(cluster->now_ms, entry->received_ms);
    state->written_ms = cluster->now_ms - RETRY_MS;
    state->is_releasing = state->is_releasing && state->lease.holder == cluster->leases->id;
}

static int compare_ids(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static size_t list_eligible_nodes(const struct cluster *cluster, uint64_t *nodes)
{
    size_t count = 0;
    if (cluster->leases->stored.takes_regions && cluster->leases->own.takes_regions) {
        nodes[count++] = cluster->leases->id;
    }
    for (size_t i = 0; i < NODE_LIMIT && count < NODE_LIMIT; i++) {
        if (cluster->nodes->slots[i].lease.takes_regions) {
            nodes[count++] = cluster->nodes->slots[i].id;
        }
    }
    qsort(nodes, count, sizeof *nodes, compare_ids);
    return count;
}

// Returns the id of the node that holds the region, or 0 if it is free or its lease has expired.
static uint64_t holder_of(const struct cluster *cluster, const struct region_state *state)
{
    uint64_t holder = state->lease.holder;
    bool has_ended = leases_is_dead(cluster, holder) ||
                     (holder != cluster->leases->id && leases_has_expired(cluster, state->seen_ms));
    return has_ended ? 0 : holder;
}

static void write_lease(struct cluster *cluster, size_t region, uint64_t holder)
{
    struct region_state *state = &cluster->region_leases->regions[region];
    if (cluster->now_ms - state->written_ms < RETRY_MS) {
        return;
    }
    state->written_ms = cluster->now_ms;
    struct codec codec = cluster_writer(cluster);
    code_region_lease(&codec, &(struct region_lease){holder, cluster->now_ms});
    kv_write(cluster->nats, key_for(BUCKET_WORLD, REGION_PREFIX, region), bytes_of(&cluster->value),
             state->revision, (struct kv_call){0});
}

static void rebalance(struct cluster *cluster)
{
    uint64_t own = cluster->leases->id;
    uint64_t nodes[NODE_LIMIT];
    uint64_t share[REGION_LIMIT];
    size_t count = regions_count(&cluster->regions);
    for (size_t i = 0; i < count; i++) {
        share[i] = holder_of(cluster, &cluster->region_leases->regions[i]);
    }
    regions_share(&cluster->regions, nodes, list_eligible_nodes(cluster, nodes), share);
    for (size_t i = 0; i < count; i++) {
        struct region_state *state = &cluster->region_leases->regions[i];
        uint64_t holder = holder_of(cluster, state);
        // A release cannot be cancelled, because its write may still take effect at any time.
        state->is_releasing = holder == own && (state->is_releasing || share[i] != own);
        bool is_due = holder == own && cluster->now_ms - state->lease.sent_ms >= RENEW_MS;
        if (state->is_releasing) {
            write_lease(cluster, i, 0);
        } else if (is_due || (holder == 0 && share[i] == own)) {
            write_lease(cluster, i, own);
        }
    }
}

static void update_own_regions(struct cluster *cluster)
{
    struct region_leases *region_leases = cluster->region_leases;
    size_t columns = (size_t)cluster->regions.columns;
    region_leases->own_count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        struct region_state *state = &region_leases->regions[i];
        bool is_own = cluster->leases->is_valid && state->lease.holder == cluster->leases->id &&
                      !state->is_releasing &&
                      cluster->now_ms < state->lease.sent_ms + LEASE_VALID_MS;
        if (is_own != state->is_own) {
            cluster_log(cluster, CLUSTER_INFO, "this node %s the region in column %zu, row %zu",
                        is_own ? "holds" : "has let go of", i % columns, i / columns);
        }
        if (is_own && !state->is_own) {
            cluster->nodes->listener->failover_due(cluster);
        }
        state->is_own = is_own;
        region_leases->own_count += is_own;
    }
}

void region_leases_update(struct cluster *cluster)
{
    if (leases_can_write(cluster) &&
        cluster->now_ms - cluster->region_leases->rebalanced_ms >= REBALANCE_MS) {
        cluster->region_leases->rebalanced_ms = cluster->now_ms;
        rebalance(cluster);
    }
    update_own_regions(cluster);
}

size_t region_leases_count_vacant(const struct cluster *cluster)
{
    size_t count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        const struct region_state *state = &cluster->region_leases->regions[i];
        count += holder_of(cluster, state) == 0 || cluster->now_ms - state->seen_ms >= LEASE_MS;
    }
    return count;
}

const struct region_state *region_leases_at(const struct cluster *cluster, struct point2 point)
{
    return &cluster->region_leases->regions[regions_find(&cluster->regions, point)];
}

bool region_leases_is_near(const struct cluster *cluster, struct point2 point, int32_t reach_mm)
{
    struct bounds near = bounds_around(point, reach_mm);
    size_t columns = (size_t)cluster->regions.columns;
    size_t first = regions_find(&cluster->regions, near.min);
    size_t last = regions_find(&cluster->regions, near.max);
    for (size_t row = first / columns; row <= last / columns; row++) {
        for (size_t column = first % columns; column <= last % columns; column++) {
            if (cluster->region_leases->regions[row * columns + column].is_own) {
                return true;
            }
        }
    }
    return false;
}
