#include "cluster/authority/stored_players.h"

#include "cluster/membership/leases.h"

enum {
    RETRY_MS = 50,
};

struct player_change {
    uint32_t id;
    uint64_t epoch;
    // The character is taken out of the record if this is empty.
    byte_array state;
};

struct player_write {
    // Oldest first. The write in flight covers the first `writing` of these.
    ARRAY(struct player_change) changes;
    size_t writing;
    bool call_in_flight;
    int64_t retry_ms;
};

static void destroy_write(void *pointer)
{
    struct player_write *write = pointer;
    for (size_t i = 0; i < write->changes.count; i++) {
        ARRAY_FREE(write->changes.items[i].state);
    }
    ARRAY_FREE(write->changes);
    free(write);
}

void stored_players_finish(struct stored_players *players)
{
    hash_map_finish(&players->writes, destroy_write);
}

static void add_change(struct cluster *cluster, const struct cluster_session *session,
                       struct cluster_character *character, bool is_kept)
{
    struct hash_map_entry *entry =
        hash_map_insert(&cluster->stored_players->writes, number_key(session->record.name.key));
    if (!entry->pointer) {
        entry->pointer = memory_alloc(1, sizeof(struct player_write));
    }
    struct player_write *write = entry->pointer;
    struct player_change change = {character->id, .epoch = character->epoch};
    if (is_kept) {
        authority_export_offline(cluster->sim, character->id, &change.state);
    }
    ARRAY_PUSH(write->changes, change);
    character->unstored_changes++;
}

void stored_players_note_joined(struct cluster *cluster, struct cluster_character *character)
{
    const struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    // A character that has come back is in the record already.
    if (session_is_stored_player(session) && session->recall.id != character->id) {
        add_change(cluster, session, character, true);
    }
}

void stored_players_note_gone(struct cluster *cluster, struct cluster_character *character)
{
    const struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    if (session && session_is_stored_player(session)) {
        add_change(cluster, session, character, session->is_closing);
    }
}

// A change from an earlier epoch comes from a node that has since lost the character.
static void apply_change(struct player_record *record, const struct player_change *change)
{
    size_t rank = 0;
    while (rank < record->characters.count && record->characters.items[rank].id != change->id) {
        rank++;
    }
    if (rank < record->characters.count) {
        if (record->characters.items[rank].epoch > change->epoch) {
            return;
        }
        ARRAY_REMOVE(record->characters, rank);
    }
    if (change->state.count > 0) {
        struct stored_character stored = {change->id, change->epoch, bytes_of(&change->state)};
        ARRAY_INSERT(record->characters, rank, stored);
    }
}

static struct player_write *end_call(struct cluster *cluster, uint64_t key)
{
    struct player_write *write = hash_map_get(&cluster->stored_players->writes, number_key(key));
    write->call_in_flight = false;
    write->retry_ms = cluster->now_ms + RETRY_MS;
    return write;
}

static void on_written(void *context, uint64_t key, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct player_write *write = end_call(cluster, key);
    if (reply->result != KV_DONE) {
        return;
    }
    for (; write->writing > 0; write->writing--) {
        struct cluster_character *character =
            cluster_find_character(cluster, write->changes.items[0].id);
        if (character && character->unstored_changes > 0) {
            character->unstored_changes--;
            cluster_wake_character(cluster, character);
        }
        ARRAY_FREE(write->changes.items[0].state);
        ARRAY_REMOVE(write->changes, 0);
    }
    write->retry_ms = cluster->now_ms;
    if (write->changes.count == 0) {
        destroy_write(hash_map_remove(&cluster->stored_players->writes, number_key(key)));
    }
}

static void on_read(void *context, uint64_t key, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct player_write *write = end_call(cluster, key);
    if (reply->result == KV_UNKNOWN) {
        return;
    }
    struct player_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_player(&codec, &record);
    write->writing = write->changes.count;
    for (size_t i = 0; i < write->writing; i++) {
        apply_change(&record, &write->changes.items[i]);
    }
    codec = cluster_writer(cluster);
    code_player(&codec, &record);
    ARRAY_FREE(record.characters);
    write->call_in_flight = true;
    kv_write(cluster->nats, key_for(BUCKET_WORLD, PLAYER_PREFIX, key), bytes_of(&cluster->value),
             reply->revision, (struct kv_call){on_written, key});
}

void stored_players_update(struct cluster *cluster)
{
    const struct hash_map *writes = &cluster->stored_players->writes;
    for (size_t i = 0; i < writes->count && leases_can_write(cluster) &&
                       kv_open_calls(cluster->nats) < OPEN_CALL_LIMIT;
         i++) {
        struct player_write *write = writes->entries[i].pointer;
        uint64_t key = writes->entries[i].key.number;
        if (!write->call_in_flight && cluster->now_ms >= write->retry_ms) {
            write->call_in_flight = true;
            kv_read(cluster->nats, key_for(BUCKET_WORLD, PLAYER_PREFIX, key),
                    (struct kv_call){on_read, key});
        }
    }
}
