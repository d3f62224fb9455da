#include "cluster/core/records.h"

#include "sim/state/snapshot.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

struct kv_key key_for(enum bucket bucket, const char *prefix, uint64_t number)
{
    struct kv_key key = {.bucket = bucket};
    snprintf(key.text, sizeof key.text, "%s%" PRIx64, prefix, number);
    return key;
}

bool key_number(const char *key, const char *prefix, uint64_t *number)
{
    if (strncmp(key, prefix, strlen(prefix)) != 0) {
        return false;
    }
    *number = strtoull(key + strlen(prefix), NULL, 16);
    return true;
}

static uint64_t id_from(const uint8_t *bytes)
{
    uint64_t id = 0;
    for (size_t i = 0; i < sizeof id; i++) {
        id = id << 8 | bytes[i];
    }
    return id >> 1 | 1;
}

uint64_t id_at_random(void)
{
    uint8_t drawn[sizeof(uint64_t)];
    randombytes_buf(drawn, sizeof drawn);
    return id_from(drawn);
}

uint64_t id_of_bytes(struct bytes bytes)
{
    uint8_t hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, bytes.data, bytes.size, NULL, 0);
    return id_from(hash);
}

static void code_fixed_bytes(struct codec *codec, uint8_t *bytes, size_t size)
{
    struct bytes coded = codec_bytes(codec, (struct bytes){bytes, size});
    if (codec_reads(codec) && codec_require(codec, coded.size == size)) {
        memcpy(bytes, coded.data, size);
    }
}

void code_config(struct codec *codec, struct cluster_config *config)
{
    codec_i32(codec, &config->format, 1, INT32_MAX);
    codec_time(codec, &config->epoch_ms);
    code_fixed_bytes(codec, config->level.bytes, sizeof config->level.bytes);
    codec_i32(codec, &config->planner, NAV_PLANNER_AUTO, NAV_PLANNER_WAVE);
    codec_i32(codec, &config->columns, 1, REGION_LIMIT);
    codec_i32(codec, &config->rows, 1, REGION_LIMIT / config->columns);
    codec_bool(codec, &config->is_level_comparable);
}

// A machine's monotonic clock has an arbitrary origin, so any value is allowed.
static void code_own_time(struct codec *codec, int64_t *time_ms)
{
    *time_ms = codec_number(codec, *time_ms, -MOTION_TIME_LIMIT_MS, MOTION_TIME_LIMIT_MS);
}

void code_node_lease(struct codec *codec, struct node_lease *lease)
{
    code_own_time(codec, &lease->sent_ms);
    codec_u64(codec, &lease->address);
    codec_fixed_text(codec, lease->host, sizeof lease->host);
    codec_i32(codec, &lease->port, 1, UINT16_MAX);
    codec_fixed_text(codec, lease->url, sizeof lease->url);
    code_fixed_bytes(codec, lease->key.bytes, sizeof lease->key.bytes);
    codec_bool(codec, &lease->serves);
    codec_bool(codec, &lease->takes_regions);
}

void code_region_lease(struct codec *codec, struct region_lease *lease)
{
    codec_u64(codec, &lease->holder);
    code_own_time(codec, &lease->sent_ms);
}

void code_session_name(struct codec *codec, struct session_name *name)
{
    size_t opened = codec_open(codec);
    codec_u64(codec, &name->id);
    codec_u64(codec, &name->key);
    name->grant.role = (enum role)codec_number(codec, name->grant.role, ROLE_PLAYER, ROLE_HOST);
    codec_bool(codec, &name->grant.sees_all);
    snapshot_code_rights(codec, &name->grant.rights);
    // Older records lack this field, so it stores whether `spectates` differs from the role's
    // default.
    bool is_spectator = name->grant.role == ROLE_SPECTATOR;
    bool differs = !codec_reads(codec) && name->grant.spectates != is_spectator;
    codec_bool(codec, &differs);
    name->grant.spectates = differs != is_spectator;
    codec_require(codec, name->id != 0);
    codec_close(codec, opened);
}

void code_session(struct codec *codec, struct session_record *record)
{
    code_session_name(codec, &record->name);
    codec_u64(codec, &record->home);
    code_fixed_bytes(codec, record->ticket.bytes, SECRET_BYTES);
    code_fixed_bytes(codec, record->handoff.bytes, SECRET_BYTES);
    codec_bool(codec, &record->encrypted);
    // The ids are stored as differences, so that the most that a host may own fit in one NATS
    // message.
    CODEC_ARRAY(codec, record->characters);
    int64_t last = 0;
    for (size_t i = 0; i < record->characters.count; i++) {
        last += codec_number(codec, record->characters.items[i] - last, 1, UINT32_MAX - last);
        record->characters.items[i] = (uint32_t)last;
    }
    codec_bool(codec, &record->is_silent);
}

void code_character(struct codec *codec, struct character_record *record)
{
    codec_u64(codec, &record->holder);
    codec_u64(codec, &record->epoch);
    code_session_name(codec, &record->session);
    codec_point2(codec, &record->at);
    codec_u64(codec, &record->world_revision);
    record->state = codec_bytes(codec, record->state);
    bool has_steerer = record->steerer.id != 0;
    codec_bool(codec, &has_steerer);
    if (has_steerer) {
        code_session_name(codec, &record->steerer);
    }
}

void code_player(struct codec *codec, struct player_record *record)
{
    CODEC_ARRAY(codec, record->characters);
    for (size_t i = 0; i < record->characters.count; i++) {
        struct stored_character *character = &record->characters.items[i];
        size_t opened = codec_open(codec);
        codec_u32(codec, &character->id);
        codec_u64(codec, &character->epoch);
        character->state = codec_bytes(codec, character->state);
        codec_close(codec, opened);
    }
}
