#include "cluster/authority/ids.h"

enum {
    BLOCK_SIZE = 256,
    RETRY_MS = 20,
};

static bool are_used_up(const struct character_ids *ids)
{
    return ids->allocated + BLOCK_SIZE > UINT32_MAX;
}

void ids_on_change(struct cluster *cluster, const struct kv_entry *entry)
{
    struct codec codec = codec_reader(entry->value);
    cluster->ids->allocated =
        max_i64(cluster->ids->allocated, codec_number(&codec, 0, 0, UINT32_MAX));
    cluster->ids->revision = entry->revision;
}

static void on_block(void *context, uint64_t first, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    cluster->ids->call_in_flight = false;
    cluster->ids->retry_ms = cluster->now_ms + (reply->result == KV_DONE ? 0 : RETRY_MS);
    if (reply->result == KV_DONE) {
        cluster->ids->spare_block = (uint32_t)first;
        ids_provide(cluster);
    }
}

void ids_update(struct cluster *cluster)
{
    struct character_ids *ids = cluster->ids;
    if (ids->spare_block != 0 || ids->call_in_flight || cluster->now_ms < ids->retry_ms ||
        are_used_up(ids)) {
        return;
    }
    struct codec codec = cluster_writer(cluster);
    codec_number(&codec, ids->allocated + BLOCK_SIZE, 0, UINT32_MAX);
    ids->call_in_flight = true;
    kv_write(cluster->nats, (struct kv_key){BUCKET_WORLD, IDS_KEY}, bytes_of(&cluster->value),
             ids->revision, (struct kv_call){on_block, (uint64_t)ids->allocated + 1});
}

bool ids_provide(struct cluster *cluster)
{
    struct character_ids *ids = cluster->ids;
    if (ids->has_block && sim_ids_left(cluster->sim) > 0) {
        return true;
    }
    if (ids->spare_block == 0) {
        // With no ids left, the `join` goes ahead and the simulation refuses it.
        return are_used_up(ids);
    }
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_IDS, .peer = SIM_NOBODY,
                                     .character = ids->spare_block, .id_count = BLOCK_SIZE});
    ids->spare_block = 0;
    ids->has_block = true;
    return true;
}
