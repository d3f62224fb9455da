#include "cluster/state.h"

enum {
    // A dead node's regions are taken within this, so one scan serves for both.
    DELAY_MS = 100,
};

void rescue_soon(struct cluster *cluster)
{
    cluster->rescue.is_due = true;
    cluster->rescue.due_ms = cluster->now_ms + DELAY_MS;
}

void rescue_tend(struct cluster *cluster)
{
    struct rescue *rescue = &cluster->rescue;
    if (rescue->is_due && !rescue->is_scanning && cluster->now_ms >= rescue->due_ms &&
        leases_can_write(cluster)) {
        rescue->is_due = false;
        rescue->is_scanning = cluster->tenure.own_count > 0 && cluster->leases.dead.count > 0;
        if (rescue->is_scanning) {
            bus_scan(cluster->bus, CHARACTER_PREFIX "*");
        }
    }
}

void rescue_hear_find(struct cluster *cluster, const struct bus_entry *entry)
{
    uint64_t id = 0;
    struct character_record record = {0};
    struct codec codec = codec_reader(entry->value);
    code_character(&codec, &record);
    if (codec.failed || !key_number(entry->key, CHARACTER_PREFIX, &id) || id == 0 ||
        id > UINT32_MAX || !leases_is_dead(cluster, record.holder) ||
        !tenure_at(cluster, record.at)->is_own) {
        return;
    }
    struct ward *ward = wards_get(cluster, (uint32_t)id);
    if (ward->authority == AUTHORITY_ELSEWHERE && record.epoch >= ward->epoch) {
        ward_adopt(cluster, ward, entry->value, entry->revision);
        ward->is_rescue = true;
        ward->unsure = ~(fellow_set)0;
    }
}

void rescue_hear_end(struct cluster *cluster, bool is_whole)
{
    cluster->rescue.is_scanning = false;
    if (!is_whole) {
        rescue_soon(cluster);
    }
}
