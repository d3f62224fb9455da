#include "cluster/state.h"

enum {
    TEND_MS = 20,
    RENEW_MS = 1000,
    // A write that the watch has not shown by then is tried again.
    RETRY_MS = 250,
};

void tenure_hear(struct cluster *cluster, uint64_t region, const struct bus_entry *entry)
{
    if (region >= regions_count(&cluster->regions)) {
        return;
    }
    struct tenancy *tenancy = &cluster->tenure.regions[region];
    struct codec codec = codec_reader(entry->value);
    code_region_lease(&codec, &tenancy->lease);
    tenancy->revision = entry->revision;
    tenancy->heard_ms = max_i64(cluster->now_ms, entry->came_ms);
    tenancy->written_ms = cluster->now_ms - RETRY_MS;
    tenancy->yielded = tenancy->yielded && tenancy->lease.holder == cluster->leases.id;
}

static int compare_ids(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static size_t list_takers(const struct cluster *cluster, uint64_t *nodes)
{
    size_t count = 0;
    if (cluster->leases.stored.takes_regions && cluster->leases.own.takes_regions) {
        nodes[count++] = cluster->leases.id;
    }
    for (size_t i = 0; i < NODE_LIMIT && count < NODE_LIMIT; i++) {
        if (cluster->fellows.slots[i].lease.takes_regions) {
            nodes[count++] = cluster->fellows.slots[i].id;
        }
    }
    qsort(nodes, count, sizeof *nodes, compare_ids);
    return count;
}

// The node whose lease on it stands, or 0.
static uint64_t holder_of(const struct cluster *cluster, const struct tenancy *tenancy)
{
    uint64_t holder = tenancy->lease.holder;
    bool is_over = leases_is_dead(cluster, holder) ||
                   (holder != cluster->leases.id && leases_has_expired(cluster, tenancy->heard_ms));
    return is_over ? 0 : holder;
}

static void write_lease(struct cluster *cluster, size_t region, uint64_t holder)
{
    struct tenancy *tenancy = &cluster->tenure.regions[region];
    if (cluster->now_ms - tenancy->written_ms < RETRY_MS) {
        return;
    }
    tenancy->written_ms = cluster->now_ms;
    struct codec codec = cluster_writer(cluster);
    code_region_lease(&codec, &(struct region_lease){holder, cluster->now_ms});
    bus_write(cluster->bus, key_for(BUCKET_WORLD, REGION_PREFIX, region), bytes_of(&cluster->value),
              tenancy->revision, (struct bus_call){0});
}

static void pursue_share(struct cluster *cluster)
{
    uint64_t own = cluster->leases.id;
    uint64_t nodes[NODE_LIMIT];
    uint64_t share[REGION_LIMIT];
    size_t count = regions_count(&cluster->regions);
    for (size_t i = 0; i < count; i++) {
        share[i] = holder_of(cluster, &cluster->tenure.regions[i]);
    }
    regions_share(&cluster->regions, nodes, list_takers(cluster, nodes), share);
    for (size_t i = 0; i < count; i++) {
        struct tenancy *tenancy = &cluster->tenure.regions[i];
        uint64_t holder = holder_of(cluster, tenancy);
        // Once it has asked to give a region up, that write may land at any time.
        tenancy->yielded = holder == own && (tenancy->yielded || share[i] != own);
        bool is_due = holder == own && cluster->now_ms - tenancy->lease.sent_ms >= RENEW_MS;
        if (tenancy->yielded) {
            write_lease(cluster, i, 0);
        } else if (is_due || (holder == 0 && share[i] == own)) {
            write_lease(cluster, i, own);
        }
    }
}

static void note_holdings(struct cluster *cluster)
{
    struct tenure *tenure = &cluster->tenure;
    size_t columns = (size_t)cluster->regions.columns;
    tenure->own_count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        struct tenancy *tenancy = &tenure->regions[i];
        bool is_own = cluster->leases.fit && tenancy->lease.holder == cluster->leases.id &&
                      !tenancy->yielded && cluster->now_ms < tenancy->lease.sent_ms + HOLD_MS;
        if (is_own != tenancy->is_own) {
            cluster_say(cluster, CLUSTER_NEWS, "this node %s the region in column %zu, row %zu",
                        is_own ? "holds" : "has let go of", i % columns, i / columns);
        }
        if (is_own && !tenancy->is_own) {
            rescue_soon(cluster);
        }
        tenancy->is_own = is_own;
        tenure->own_count += is_own;
    }
}

void tenure_tend(struct cluster *cluster)
{
    if (leases_can_write(cluster) && cluster->now_ms - cluster->tenure.tended_ms >= TEND_MS) {
        cluster->tenure.tended_ms = cluster->now_ms;
        pursue_share(cluster);
    }
    note_holdings(cluster);
}

size_t tenure_count_vacant(const struct cluster *cluster)
{
    size_t count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        const struct tenancy *tenancy = &cluster->tenure.regions[i];
        count +=
            holder_of(cluster, tenancy) == 0 || cluster->now_ms - tenancy->heard_ms >= LEASE_MS;
    }
    return count;
}

const struct tenancy *tenure_at(const struct cluster *cluster, struct point2 point)
{
    return &cluster->tenure.regions[regions_find(&cluster->regions, point)];
}

bool tenure_is_near(const struct cluster *cluster, struct point2 point, int32_t reach_mm)
{
    struct bounds near = bounds_around(point, reach_mm);
    size_t columns = (size_t)cluster->regions.columns;
    size_t first = regions_find(&cluster->regions, near.min);
    size_t last = regions_find(&cluster->regions, near.max);
    for (size_t row = first / columns; row <= last / columns; row++) {
        for (size_t column = first % columns; column <= last % columns; column++) {
            if (cluster->tenure.regions[row * columns + column].is_own) {
                return true;
            }
        }
    }
    return false;
}
