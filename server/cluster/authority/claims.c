// Claims, saves and deletes the records of characters.
//
// After any write that is not confirmed, the node reads the record, and its contents decide who has
// authority.
#include "cluster/authority/authority.h"
#include "cluster/authority/failover.h"
#include "cluster/authority/relay.h"
#include "cluster/edits/edit_store.h"
#include "cluster/membership/leases.h"
#include "cluster/replication/replication.h"

#include <assert.h>
#include <inttypes.h>

enum {
    // A change is saved at once. After SAVE_BURST saves in a row, the next are SAVE_MS apart.
    SAVE_MS = 200,
    SAVE_BURST = 4,
    // A request is refused if its effect has not reached the record within this time.
    SAVE_TIMEOUT_MS = 5000,
};

static struct kv_key key_of(const struct cluster_character *character)
{
    return key_for(BUCKET_LIVE, CHARACTER_PREFIX, character->id);
}

// The revision that the next write of the character's record replaces.
static uint64_t expected_revision(const struct cluster_character *character)
{
    return character->revision != 0 ? character->revision : character->deleted_revision;
}

// Encodes the record of an authoritative character into `cluster->value`.
static void encode_record(struct cluster *cluster, const struct cluster_character *character)
{
    assert(character->state == CHARACTER_AUTHORITATIVE);
    struct authority_status status;
    authority_status_of(cluster->sim, character->id, &status);
    cluster->characters.exported.count = 0;
    authority_export(cluster->sim, character->id, &cluster->characters.exported);
    struct character_record record = {
        cluster->leases->id,
        character->epoch,
        cluster_find_session(cluster, character->session_id)->record.name,
        status.at,
        cluster->world_revision,
        .state = bytes_of(&cluster->characters.exported),
    };
    uint32_t steerer = sim_steerer(cluster->sim, character->id);
    if (steerer != SIM_NOBODY && steerer != status.owner) {
        record.steerer = cluster_session_at(cluster, steerer)->record.name;
    }
    struct codec codec = cluster_writer(cluster);
    code_character(&codec, &record);
}

static struct character_record decode_frozen_record(const struct cluster_character *character)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(bytes_of(&character->record));
    code_character(&codec, &record);
    return record;
}

static void release(struct cluster *cluster, struct cluster_character *character)
{
    cluster_set_state(cluster, character, CHARACTER_SUSPENDED);
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_RELEASE, .peer = SIM_NOBODY,
                                              .character = character->id});
}

void claims_suspend(struct cluster *cluster, struct cluster_character *character)
{
    encode_record(cluster, character);
    byte_array_set(&character->record, bytes_of(&cluster->value));
    release(cluster, character);
    character->claim_ms = cluster->now_ms;
}

void claims_suspend_all(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->characters.by_id.count; i++) {
        struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        if (character->state == CHARACTER_AUTHORITATIVE &&
            !cluster_is_ownerless(cluster, character)) {
            claims_suspend(cluster, character);
            character->stale_subscribers = ~(node_set)0;
        }
    }
}

void claims_begin(struct cluster *cluster, struct cluster_character *character,
                  enum character_state state, struct bytes record, uint64_t revision)
{
    assert(character_is_remote(character));
    byte_array_set(&character->record, record);
    struct character_record read = decode_frozen_record(character);
    cluster_set_state(cluster, character, state);
    character->holder = read.holder;
    character->epoch = read.epoch;
    character->session_id = read.session.id;
    character->revision = revision;
    character->sync = SYNC_DIRTY;
    character->claim_ms = cluster->now_ms;
    character->subscribers = 0;
    if (character->placement == PLACEMENT_JUST_JOINED) {
        character->placement = PLACEMENT_SETTLED;
    }
    cluster_wake_character(cluster, character);
}

static void answer_join(struct cluster *cluster, struct cluster_character *character,
                        bool has_joined)
{
    const struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    if (character->owes_joined && session && has_joined) {
        cluster_send(cluster, session->peer,
                     (struct message){MESSAGE_JOINED, character->join_request,
                                      .character.id = character->id});
    } else if (character->owes_joined && session) {
        cluster_refuse(cluster, session->peer, character->join_request, REFUSAL_UNAVAILABLE,
                       "the character was lost as it joined");
    }
    character->owes_joined = false;
}

// Answers the oldest `count` of the requests that wait for the record.
static void answer_unsaved(struct cluster *cluster, struct cluster_character *character,
                           size_t count, bool is_saved)
{
    for (size_t i = 0; i < count; i++) {
        struct message answer = {MESSAGE_DONE, .request = character->unsaved.items[i].request};
        if (!is_saved) {
            answer.type = MESSAGE_ERROR;
            answer.error = (struct message_error){
                REFUSAL_NOT_STORED, "NATS has not confirmed the change, so it may be lost"};
        }
        relay_send_answer(cluster, character->unsaved.items[i].session_id, &answer);
    }
    if (count > 0) {
        character->unsaved.count -= count;
        memmove(character->unsaved.items, character->unsaved.items + count,
                character->unsaved.count * sizeof *character->unsaved.items);
    }
    character->saving -= count < character->saving ? count : character->saving;
}

static void refuse_overdue(struct cluster *cluster, struct cluster_character *character)
{
    size_t count = 0;
    while (count < character->unsaved.count &&
           cluster->now_ms - character->unsaved.items[count].since_ms >= SAVE_TIMEOUT_MS) {
        count++;
    }
    answer_unsaved(cluster, character, count, false);
}

void claims_yield(struct cluster *cluster, struct cluster_character *character)
{
    if (character->state == CHARACTER_AUTHORITATIVE) {
        cluster_log(cluster, CLUSTER_WARNING, "character %u has been taken from this node",
                    character->id);
        release(cluster, character);
    }
    answer_join(cluster, character, character->state != CHARACTER_DELETING);
    // While this node's lease is valid, another node can have claimed the character only with the
    // state in the offer, which includes the effects of these requests.
    answer_unsaved(cluster, character, character->unsaved.count,
                   character->state == CHARACTER_OFFERED_OUT && cluster->leases->is_valid &&
                       character->claimant == cluster->leases->id);
    cluster->counters.handed_out += character->state == CHARACTER_OFFERED_OUT;
    ARRAY_FREE(character->record);
    cluster_set_state(cluster, character, CHARACTER_REMOTE);
    character->sync = SYNC_DIRTY;
    character->verify_ms = cluster->now_ms + GHOST_STALE_MS;
    character->subscribers = 0;
    character->stale_subscribers = 0;
    cluster_wake_character(cluster, character);
}

void claims_yield_if_superseded(struct cluster *cluster, const struct node_item *update)
{
    struct cluster_character *character = cluster_find_character(cluster, update->character);
    struct authority_status status;
    if (!character || character_is_remote(character) || update->number <= character->epoch) {
        return;
    }
    // A second-hand update counts only for a character that the simulation lacks.
    if (update->node_id == 0 || !authority_status_of(cluster->sim, character->id, &status)) {
        claims_yield(cluster, character);
    }
}

static enum sim_import import_for(const struct cluster *cluster, enum character_state state,
                                  const struct character_record *record)
{
    if (state == CHARACTER_FAILING_OVER) {
        return SIM_IMPORT_FAILED_OVER;
    }
    return cluster->edit_store->ground_revision > record->world_revision ? SIM_IMPORT_REPLANNED
                                                                         : SIM_IMPORT_UNCHANGED;
}

// An imported character is steered by its owner, until the host that steered it does so again here.
static void restore_steerer(struct cluster *cluster, uint32_t id, const struct session_name *host)
{
    struct authority_status status;
    if (host->id != 0 && sim_steerer(cluster->sim, id) != SIM_NOBODY &&
        authority_status_of(cluster->sim, id, &status)) {
        struct message steer = {MESSAGE_STEER, .command = {id, .direction = status.heading}};
        relay_execute(cluster, cluster_get_session(cluster, host), &steer);
    }
}

static void become_authoritative(struct cluster *cluster, struct cluster_character *character)
{
    assert(character_is_frozen(character) && cluster->leases->is_valid);
    struct character_record record = decode_frozen_record(character);
    struct cluster_session *session = cluster_get_session(cluster, &record.session);

    enum character_state previous = character->state;
    cluster->counters.handed_in += previous == CHARACTER_OFFERED_IN;
    cluster->counters.failed_over += previous == CHARACTER_FAILING_OVER;
    cluster_set_state(cluster, character, CHARACTER_AUTHORITATIVE);
    character->holder = cluster->leases->id;
    character->stale_subscribers |= character->subscribers;
    character->subscribers = 0;
    // An offer that came to nothing is not made again at once.
    character->settled_ms = previous == CHARACTER_OFFERED_OUT ? cluster->now_ms + LEASE_MS / 2 : 0;
    if (character->placement == PLACEMENT_CROSSED) {
        character->placement = PLACEMENT_SETTLED;
    }
    cluster_log(cluster, CLUSTER_DEBUG, "this node holds character %u, in epoch %" PRIu64,
                character->id, character->epoch);
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_IMPORT, .peer = session->peer,
                                              .character = character->id, .bytes = record.state,
                                              .import = import_for(cluster, previous, &record)});
    restore_steerer(cluster, character->id, &record.steerer);
    ARRAY_FREE(character->record);
    if (!authority_is_held_here(cluster->sim, character->id)) {
        cluster_log(cluster, CLUSTER_WARNING, "the record of character %u is damaged",
                    character->id);
        cluster_set_state(cluster, character, CHARACTER_DELETING);
    }
}

// Handles the reply to a write. Returns the character if the write succeeded, and otherwise NULL.
static struct cluster_character *end_write(struct cluster *cluster, uint64_t id,
                                           const struct kv_reply *reply)
{
    struct cluster_character *character = cluster_find_character(cluster, (uint32_t)id);
    character->call_in_flight = false;
    cluster_wake_character(cluster, character);
    if (character_is_remote(character)) {
        return NULL;
    }
    if (reply->result != KV_DONE) {
        character->sync = SYNC_UNKNOWN;
        return NULL;
    }
    character->revision = reply->revision;
    answer_join(cluster, character, character->state != CHARACTER_DELETING);
    answer_unsaved(cluster, character, character->saving, true);
    return character;
}

static void on_saved(void *context, uint64_t id, const struct kv_reply *reply)
{
    end_write(context, id, reply);
}

// If the lease has run out since the claim was sent, the character stays frozen and is claimed
// again.
static void on_claimed(void *context, uint64_t tag, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_character *character = end_write(cluster, tag, reply);
    if (character && character_is_frozen(character)) {
        character->epoch++;
        character->saved_ms = cluster->now_ms;
        if (cluster->leases->is_valid && character->claimant == cluster->leases->id) {
            become_authoritative(cluster, character);
        }
    }
}

static void on_deleted(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster_character *character = end_write(context, id, reply);
    if (character) {
        claims_yield(context, character);
    }
}

// Returns true if the record is unchanged, or was last written by this node or by the dead node
// that this one is taking over from.
static bool is_still_ours(const struct cluster *cluster, const struct cluster_character *character,
                          const struct character_record *record, uint64_t revision)
{
    return revision == character->revision || record->holder == cluster->leases->id ||
           record->holder == character->claimant ||
           (record->epoch == character->epoch && leases_is_dead(cluster, record->holder));
}

static void on_read(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_character *character = cluster_find_character(cluster, (uint32_t)id);
    character->call_in_flight = false;
    if (character_is_remote(character) || reply->result == KV_UNKNOWN) {
        return;
    }
    struct character_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_character(&codec, &record);
    bool was_never_written =
        character->revision == 0 &&
        (reply->revision == 0 || reply->revision == character->deleted_revision);
    if (was_never_written ||
        (!codec.failed && is_still_ours(cluster, character, &record, reply->revision))) {
        character->revision = was_never_written ? 0 : reply->revision;
        character->deleted_revision = was_never_written ? reply->revision : 0;
        character->epoch = was_never_written ? character->epoch : record.epoch;
        character->sync = SYNC_DIRTY;
        cluster_wake_character(cluster, character);
        return;
    }
    bool was_deleting = character->state == CHARACTER_DELETING;
    answer_join(cluster, character, !codec.failed && !was_deleting);
    if (was_deleting && reply->result == KV_ABSENT) {
        answer_unsaved(cluster, character, character->unsaved.count, true);
    }
    claims_yield(cluster, character);
    if (!was_deleting) {
        ghosts_apply_record(cluster, character, reply);
    }
    if (leases_is_dead(cluster, record.holder)) {
        failover_schedule(cluster);
    }
}

static void claim(struct cluster *cluster, struct cluster_character *character)
{
    struct character_record record = decode_frozen_record(character);
    record.holder = cluster->leases->id;
    record.epoch = character->epoch + 1;
    struct codec codec = cluster_writer(cluster);
    code_character(&codec, &record);
    character->call_in_flight = true;
    character->sync = SYNC_SAVED;
    character->claimant = cluster->leases->id;
    kv_write(cluster->nats, key_of(character), bytes_of(&cluster->value),
             expected_revision(character), (struct kv_call){on_claimed, character->id});
}

static bool is_save_due(const struct cluster *cluster, const struct cluster_character *character)
{
    // The session's record must list a new character first. Otherwise a crash between the two
    // writes would leave a character with no owner.
    if (character->revision == 0) {
        return cluster_session_is_saved(cluster_find_session(cluster, character->session_id),
                                        character->session_version);
    }
    return character->sync != SYNC_SAVED ? cluster->now_ms >= character->next_save_ms
                                         : cluster->now_ms - character->saved_ms >= REFRESH_MS;
}

static void stop_oversize(struct cluster *cluster, const struct cluster_character *character)
{
    cluster_log(cluster, CLUSTER_WARNING, "character %u is stopped: its path is too long to share",
                character->id);
    struct message stop = {MESSAGE_STOP, .command.character = character->id};
    relay_execute(cluster, cluster_find_session(cluster, character->session_id), &stop);
}

static void save(struct cluster *cluster, struct cluster_character *character)
{
    encode_record(cluster, character);
    if (cluster->value.count > CHARACTER_LIMIT_BYTES) {
        stop_oversize(cluster, character);
        return;
    }
    character->call_in_flight = true;
    character->sync = SYNC_SAVED;
    character->saved_ms = cluster->now_ms;
    character->next_save_ms =
        max_i64(character->next_save_ms, cluster->now_ms - SAVE_BURST * SAVE_MS) + SAVE_MS;
    character->claimant = cluster->leases->id;
    kv_write(cluster->nats, key_of(character), bytes_of(&cluster->value),
             expected_revision(character), (struct kv_call){on_saved, character->id});
}

void claims_sync_record(struct cluster *cluster, struct cluster_character *character)
{
    assert(!character_is_remote(character));
    refuse_overdue(cluster, character);
    if (character->call_in_flight || character->unstored_changes > 0 ||
        !leases_can_write(cluster) || kv_open_calls(cluster->nats) >= OPEN_CALL_LIMIT) {
        return;
    }
    character->saving = character->unsaved.count;
    if (character->sync == SYNC_UNKNOWN) {
        character->call_in_flight = true;
        kv_read(cluster->nats, key_of(character), (struct kv_call){on_read, character->id});
    } else if (character->state == CHARACTER_DELETING) {
        character->call_in_flight = true;
        kv_delete(cluster->nats, key_of(character), expected_revision(character),
                  (struct kv_call){on_deleted, character->id});
    } else if (character_is_frozen(character) && cluster->now_ms >= character->claim_ms) {
        claim(cluster, character);
    } else if (character->state == CHARACTER_AUTHORITATIVE && is_save_due(cluster, character)) {
        save(cluster, character);
    }
}
