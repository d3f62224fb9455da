// The subscriber's side of replication, which creates, updates and removes ghosts.
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/replication/replication.h"
#include "cluster/replication/subscriptions.h"

static uint32_t owner_of(const struct cluster *cluster, const struct cluster_character *character)
{
    const struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    return session ? session->peer : SIM_NOBODY;
}

static void update_ghost(struct cluster *cluster, const struct cluster_character *character,
                         struct bytes update)
{
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_GHOST, .peer = owner_of(cluster, character),
                                              .character = character->id, .bytes = update});
}

static void set_stale(const struct cluster *cluster, struct cluster_character *character)
{
    if (character->verify_ms == 0) {
        character->verify_ms = cluster->now_ms + GHOST_STALE_MS;
    }
}

static void remove_ghost(struct cluster *cluster, struct cluster_character *character,
                         bool still_exists)
{
    struct authority_status status;
    if (authority_status_of(cluster->sim, character->id, &status)) {
        struct batch update = {0};
        batch_add(&update,
                  &(struct message){MESSAGE_CHARACTER_GONE,
                                    .character = {character->id, .out_of_view = still_exists}});
        update_ghost(cluster, character, batch_bytes(&update));
        batch_finish(&update);
    }
    character->is_needed = false;
    character->verify_ms = cluster->now_ms + GHOST_STALE_MS;
    cluster_wake_character(cluster, character);
}

// Fills in `status` and updates `is_needed`. Returns false if the character has no ghost.
static bool refresh_status(struct cluster *cluster, struct cluster_character *character,
                           struct authority_status *status)
{
    const struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    bool has_ghost = authority_status_of(cluster->sim, character->id, status);
    character->is_needed = has_ghost && (status->is_followed || (session && session->is_local));
    return has_ghost;
}

static bool is_subscribed(const struct cluster *cluster, const struct cluster_character *character,
                          const struct authority_status *status)
{
    return character->is_needed ||
           subscription_covers(&cluster->subscriptions->own, bounds_of(status->at, status->ahead));
}

void ghosts_bind_owner(struct cluster *cluster, const struct cluster_character *character)
{
    struct authority_status status;
    if (authority_status_of(cluster->sim, character->id, &status) &&
        status.owner != owner_of(cluster, character)) {
        update_ghost(cluster, character, (struct bytes){0});
    }
}

static void set_holder(struct cluster *cluster, struct cluster_character *character,
                       uint64_t holder, uint64_t epoch)
{
    bool has_moved = character->holder != holder;
    character->holder = holder;
    character->epoch = epoch;
    struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    if (has_moved && session) {
        cluster_wake_session(cluster, session);
        cluster_wake_character(cluster, character);
    }
}

void ghosts_on_item(struct cluster *cluster, const struct cluster_node *node,
                    const struct node_item *item)
{
    if (item->character == 0) {
        return;
    }
    struct cluster_character *character = cluster_get_character(cluster, item->character);
    struct authority_status status;
    bool is_second_hand = item->node_id != 0;
    bool had_ghost = refresh_status(cluster, character, &status);
    if (!character_is_remote(character) ||
        (is_second_hand ? had_ghost : item->number < character->epoch)) {
        return;
    }
    character->session_id = item->session_id != 0 ? item->session_id : character->session_id;
    set_holder(cluster, character, is_second_hand ? item->node_id : node->id, item->number);
    if (item->kind == ITEM_UPDATE) {
        update_ghost(cluster, character, item->bytes);
        bool has_ghost = refresh_status(cluster, character, &status);
        character->verify_ms = has_ghost && !is_second_hand ? 0 : cluster->now_ms + GHOST_STALE_MS;
        if (!has_ghost && item->session_id == 0 &&
            nodes_have_resynced(cluster, cluster->nodes->resync_number)) {
            // The holder sent an event for a ghost that this node lacks, so the full state is
            // needed.
            nodes_request_resync(cluster);
        }
    } else if (item->flag && had_ghost && is_subscribed(cluster, character, &status)) {
        // The holder has not yet received the subscription that covers this ghost, so keep it for
        // now.
        set_stale(cluster, character);
    } else {
        remove_ghost(cluster, character, item->flag);
    }
}

void ghosts_apply_record(struct cluster *cluster, struct cluster_character *character,
                         const struct kv_reply *reply)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_character(&codec, &record);
    if (codec.failed) {
        remove_ghost(cluster, character, false);
        return;
    }
    if (record.epoch >= character->epoch) {
        character->session_id = record.session.id;
        set_holder(cluster, character, record.holder, record.epoch);
    }
    character->verify_ms = cluster->now_ms + GHOST_STALE_MS;
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_IMPORT, .peer = owner_of(cluster, character),
                                     .character = character->id, .bytes = record.state,
                                     .import = SIM_IMPORT_GHOST});
}

static void on_record(void *context, uint64_t id, const struct kv_reply *reply)
{
    struct cluster *cluster = context;
    struct cluster_character *character = cluster_find_character(cluster, (uint32_t)id);
    struct authority_status status;
    character->call_in_flight = false;
    if (reply->result == KV_UNKNOWN) {
        return;
    }
    bool matters = character->state == CHARACTER_LOOKUP ||
                   (character->verify_ms != 0 && refresh_status(cluster, character, &status));
    if (!character_is_remote(character)) {
        cluster_wake_character(cluster, character);
    } else if (matters) {
        cluster_set_state(cluster, character, CHARACTER_REMOTE);
        ghosts_apply_record(cluster, character, reply);
    }
}

void ghosts_look_up(struct cluster *cluster, struct cluster_character *character)
{
    if (character_is_remote(character)) {
        cluster_set_state(cluster, character, CHARACTER_LOOKUP);
    }
    cluster_wake_character(cluster, character);
}

void ghosts_review(struct cluster *cluster, struct cluster_character *character)
{
    struct authority_status status;
    bool is_due = refresh_status(cluster, character, &status) && character->verify_ms != 0 &&
                  cluster->now_ms >= character->verify_ms;
    if (!(is_due || character->state == CHARACTER_LOOKUP) || character->call_in_flight ||
        !leases_can_write(cluster)) {
        return;
    }
    if (character->state != CHARACTER_LOOKUP && !is_subscribed(cluster, character, &status)) {
        remove_ghost(cluster, character, true);
    } else if (kv_open_calls(cluster->nats) < OPEN_CALL_LIMIT) {
        character->call_in_flight = true;
        kv_read(cluster->nats, key_for(BUCKET_LIVE, CHARACTER_PREFIX, character->id),
                (struct kv_call){on_record, character->id});
    }
}

void ghosts_set_stale(struct cluster *cluster, uint64_t holder)
{
    for (size_t i = 0; i < cluster->characters.by_id.count; i++) {
        struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        if (character_is_remote(character) && (holder == 0 || character->holder == holder)) {
            set_stale(cluster, character);
        }
    }
}
