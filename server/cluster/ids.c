#include "cluster/state.h"

enum {
    BLOCK_SIZE = 256,
    RETRY_MS = 20,
};

static bool are_used_up(const struct ids *ids)
{
    return ids->given + BLOCK_SIZE > UINT32_MAX;
}

void ids_hear(struct cluster *cluster, const struct bus_entry *entry)
{
    struct codec codec = codec_reader(entry->value);
    cluster->ids.given = max_i64(cluster->ids.given, codec_number(&codec, 0, 0, UINT32_MAX));
    cluster->ids.revision = entry->revision;
}

static void hear_block(void *context, uint64_t first, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    cluster->ids.asking = false;
    cluster->ids.retry_ms = cluster->now_ms + (reply->result == BUS_DONE ? 0 : RETRY_MS);
    if (reply->result == BUS_DONE) {
        cluster->ids.spare = (uint32_t)first;
        ids_provide(cluster);
    }
}

void ids_tend(struct cluster *cluster)
{
    struct ids *ids = &cluster->ids;
    if (ids->spare != 0 || ids->asking || cluster->now_ms < ids->retry_ms || are_used_up(ids)) {
        return;
    }
    struct codec codec = cluster_writer(cluster);
    codec_number(&codec, ids->given + BLOCK_SIZE, 0, UINT32_MAX);
    ids->asking = true;
    bus_write(cluster->bus, (struct bus_key){BUCKET_WORLD, IDS_KEY}, bytes_of(&cluster->value),
              ids->revision, (struct bus_call){hear_block, (uint64_t)ids->given + 1});
}

bool ids_provide(struct cluster *cluster)
{
    struct ids *ids = &cluster->ids;
    if (ids->begun && authority_ids_left(cluster->sim) > 0) {
        return true;
    }
    if (ids->spare == 0) {
        // The simulation then refuses the request.
        return are_used_up(ids);
    }
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_IDS, .peer = SIM_NOBODY,
                                              .character = ids->spare, .id_count = BLOCK_SIZE});
    ids->spare = 0;
    ids->begun = true;
    return true;
}
