#include "cluster/authority/failover.h"

#include "cluster/authority/authority.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/region_leases.h"

enum {
    // A dead node's regions are taken within this time, so one scan covers both events.
    DELAY_MS = 100,
};

void failover_schedule(struct cluster *cluster)
{
    cluster->failover->is_due = true;
    cluster->failover->due_ms = cluster->now_ms + DELAY_MS;
}

void failover_update(struct cluster *cluster)
{
    struct failover *failover = cluster->failover;
    if (failover->is_due && !failover->is_scanning && cluster->now_ms >= failover->due_ms &&
        leases_can_write(cluster)) {
        failover->is_due = false;
        failover->is_scanning =
            cluster->region_leases->own_count > 0 && cluster->leases->dead.count > 0;
        if (failover->is_scanning) {
            kv_scan(cluster->nats, CHARACTER_PREFIX "*");
        }
    }
}

void failover_on_scan_entry(struct cluster *cluster, const struct kv_entry *entry)
{
    uint64_t id = 0;
    struct character_record record = {0};
    struct codec codec = codec_reader(entry->value);
    code_character(&codec, &record);
    if (codec.failed || !key_number(entry->key, CHARACTER_PREFIX, &id) || id == 0 ||
        id > UINT32_MAX || !leases_is_dead(cluster, record.holder) ||
        !region_leases_at(cluster, record.at)->is_own) {
        return;
    }
    struct cluster_character *character = cluster_get_character(cluster, (uint32_t)id);
    if (character_is_remote(character) && record.epoch >= character->epoch) {
        claims_begin(cluster, character, CHARACTER_FAILING_OVER, entry->value, entry->revision);
        character->stale_subscribers = ~(node_set)0;
    }
}

void failover_on_scan_end(struct cluster *cluster, bool is_complete)
{
    cluster->failover->is_scanning = false;
    if (!is_complete) {
        failover_schedule(cluster);
    }
}
