#include "cluster/authority/relay.h"

#include "cluster/authority/stored_players.h"
#include "cluster/edits/edit_store.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/replication/replication.h"

#include <assert.h>

enum {
    // A command waits this long for its character to have a holder, which is longer than a
    // failover.
    COMMAND_TIMEOUT_MS = 2 * LEASE_MS,
    RECEIPT_TIMEOUT_MS = 2000,
    // A rejected command is sent again after this time.
    RETRY_MS = 20,
    // With more commands in flight, the holder would exceed its update budget and reject them.
    IN_FLIGHT_LIMIT = 256,
};

static const char LOST_CAUSE[] =
    "the node that holds the character has not answered, and may or may not have carried this out";

void relay_finish(struct command_relay *relay)
{
    pending_requests_finish(&relay->awaited);
    pending_requests_finish(&relay->owed);
    pending_requests_finish(&relay->to_save);
    ARRAY_FREE(relay->ready);
}

void relay_execute(struct cluster *cluster, struct cluster_session *session,
                   const struct message *request)
{
    enum command_effect effect = message_effect_of(request->type);
    if (effect == EFFECT_STATE || effect == EFFECT_POSITION) {
        pending_requests_add(&cluster->relay->to_save, session->record.name.id, request->request,
                             request->command.character);
    }
    cluster->characters.acting = session;
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_REQUEST, .peer = session->peer, .message = request});
    cluster->characters.acting = NULL;
}

static void set_tag(struct cluster *cluster, struct cluster_character *character, uint64_t tag)
{
    cluster->relay->in_flight += tag != 0;
    cluster->relay->in_flight -= character->tag != 0;
    character->tag = tag;
}

static void enqueue(struct cluster *cluster, struct cluster_character *character)
{
    if (!character->is_relay_ready) {
        character->is_relay_ready = true;
        ARRAY_PUSH(cluster->relay->ready, character->id);
    }
}

static void send_command(struct cluster *cluster, struct cluster_character *character,
                         struct cluster_session *session, struct cluster_node *holder)
{
    assert(character->tag == 0 && character_is_remote(character));
    const struct message *request = request_queue_first(&character->commands).request;
    const char *object = request->type == MESSAGE_COLLISION
                             ? sim_object_name(cluster->sim, request->report.object)
                             : NULL;
    if (request->type == MESSAGE_FOLLOW || request->type == MESSAGE_FACE) {
        replication_introduce(cluster, holder, request->command.target);
    }
    set_tag(cluster, character, ++cluster->relay->last_tag);
    character->relayed_ms = cluster->now_ms;
    cluster->counters.relayed++;
    struct session_name *name = &session->record.name;
    pending_requests_add(&cluster->relay->awaited, name->id, request->request, holder->id);
    struct codec sender = cluster_writer(cluster);
    if (name->id != character->session_id) {
        code_session_name(&sender, name);
    }
    nodes_send(cluster, holder,
               (struct node_item){ITEM_REQUEST, character->id, character->tag,
                                  cluster_pack(cluster, request), .session_id = name->id,
                                  .name = {(const uint8_t *)object, object ? strlen(object) : 0},
                                  .sender = bytes_of(&cluster->value)});
}

// Makes the first command ready to be sent again. Returns false if it has already been answered. A
// command whose receipt was lost may thus be executed twice, but never after a later one.
static bool cancel_send(struct cluster *cluster, struct cluster_character *character)
{
    struct queued_request first = request_queue_first(&character->commands);
    uint32_t request = first.request->request;
    set_tag(cluster, character, 0);
    cluster_wake_character(cluster, character);
    return request == 0 ||
           pending_requests_remove(&cluster->relay->awaited, first.session_id, request) != 0;
}

// Returns true if the character's first command is finished and can leave the queue.
static bool process_first_command(struct cluster *cluster, struct cluster_character *character)
{
    struct queued_request first = request_queue_first(&character->commands);
    struct cluster_session *session = cluster_find_session(cluster, first.session_id);
    if (!session || !session->is_local) {
        return true;
    }
    uint32_t request = first.request->request;
    struct authority_status status;
    struct cluster_node *holder = nodes_find(cluster, character->holder);
    if (character->tag != 0) {
        return cluster->now_ms - character->relayed_ms >= RECEIPT_TIMEOUT_MS &&
               !cancel_send(cluster, character);
    }
    if (character->state == CHARACTER_AUTHORITATIVE && cluster_is_over_budget(cluster)) {
        enqueue(cluster, character);
        return false;
    }
    if (character->state == CHARACTER_AUTHORITATIVE ||
        !authority_status_of(cluster->sim, character->id, &status)) {
        relay_execute(cluster, session, first.request);
        return true;
    }
    if (!leases_can_write(cluster) || cluster->now_ms - first.since_ms >= COMMAND_TIMEOUT_MS) {
        cluster_refuse(cluster, session->peer, request, REFUSAL_UNAVAILABLE,
                       leases_can_write(cluster) ? "no node acts for this character"
                                                 : NO_NATS_CAUSE);
        return true;
    }
    // The command is tried again when the holder changes, or at the character's next review.
    if (!character_is_remote(character) || !nodes_is_responsive(cluster, holder)) {
        return false;
    }
    if (cluster->now_ms - character->relayed_ms >= RETRY_MS &&
        cluster->relay->in_flight < IN_FLIGHT_LIMIT) {
        send_command(cluster, character, session, holder);
    } else {
        enqueue(cluster, character);
    }
    return false;
}

void relay_process_commands(struct cluster *cluster, struct cluster_character *character)
{
    while (request_queue_length(&character->commands) > 0 &&
           process_first_command(cluster, character)) {
        request_queue_drop_first(&character->commands);
        set_tag(cluster, character, 0);
    }
}

void relay_update(struct cluster *cluster)
{
    struct command_relay *relay = cluster->relay;
    size_t end = relay->ready.count;
    while (relay->first_ready < end && relay->in_flight < IN_FLIGHT_LIMIT &&
           !cluster_is_over_budget(cluster)) {
        struct cluster_character *character =
            cluster_find_character(cluster, relay->ready.items[relay->first_ready++]);
        if (character) {
            character->is_relay_ready = false;
            relay_process_commands(cluster, character);
        }
    }
    ARRAY_DROP_TAKEN(relay->ready, relay->first_ready);
}

// Returns the session that has sent a command for an authoritative character: its owner's, or a
// host's. Returns NULL if it is neither.
static struct cluster_session *find_sender(struct cluster *cluster,
                                           const struct cluster_character *character,
                                           const struct node_item *item)
{
    if (character->session_id == item->session_id) {
        return cluster_find_session(cluster, item->session_id);
    }
    struct session_name name = {0};
    struct codec codec = codec_reader(item->sender);
    code_session_name(&codec, &name);
    return !codec.failed && name.id == item->session_id ? cluster_get_session(cluster, &name)
                                                        : NULL;
}

static void on_request(struct cluster *cluster, struct cluster_node *node,
                       const struct node_item *item)
{
    struct cluster_character *character = cluster_find_character(cluster, item->character);
    struct message *request = cluster_unpack(cluster, item->bytes);
    bool is_ready = !cluster_is_over_budget(cluster) && request && character &&
                    character->state == CHARACTER_AUTHORITATIVE &&
                    !cluster_is_ownerless(cluster, character) &&
                    message_commanded_character(request) == character->id;
    struct cluster_session *session = is_ready ? find_sender(cluster, character, item) : NULL;
    bool accepts = session != NULL;
    nodes_send(cluster, node,
               (struct node_item){ITEM_RECEIPT, item->character, item->number, .flag = accepts});
    if (accepts && request->type == MESSAGE_COLLISION) {
        char name[PROTO_NAME_LIMIT + 1] = "";
        if (item->name.size > 0 && item->name.size < sizeof name) {
            memcpy(name, item->name.data, item->name.size);
        }
        request->report.object = authority_object_id(cluster->sim, name);
    }
    if (accepts) {
        character->commander = node->id;
        character->commanded_ms = cluster->now_ms;
        session->commanded_ms = cluster->now_ms;
        replication_review(cluster, character);
        pending_requests_add(&cluster->relay->owed, item->session_id, request->request, node->id);
        relay_execute(cluster, session, request);
    }
    free(request);
}

static void on_receipt(struct cluster *cluster, const struct node_item *item)
{
    struct cluster_character *character = cluster_find_character(cluster, item->character);
    if (!character || character->tag == 0 || character->tag != item->number) {
        return;
    }
    bool must_resend = !item->flag && cancel_send(cluster, character);
    if (!must_resend) {
        request_queue_drop_first(&character->commands);
    }
    set_tag(cluster, character, 0);
    character->relayed_ms = cluster->now_ms - (must_resend ? 0 : RETRY_MS);
    cluster_wake_character(cluster, character);
}

static void on_answer(struct cluster *cluster, const struct node_item *item)
{
    struct message *answer = cluster_unpack(cluster, item->bytes);
    const struct cluster_session *session = cluster_find_session(cluster, item->session_id);
    if (answer &&
        pending_requests_remove(&cluster->relay->awaited, item->session_id, answer->request) != 0 &&
        session) {
        cluster_send(cluster, session->peer, *answer);
    }
    free(answer);
}

void relay_on_item(struct cluster *cluster, struct cluster_node *node, const struct node_item *item)
{
    if (item->kind == ITEM_REQUEST) {
        on_request(cluster, node, item);
    } else if (item->kind == ITEM_RECEIPT) {
        on_receipt(cluster, item);
    } else {
        on_answer(cluster, item);
    }
}

// Returns false if the request did not come through another node.
static bool forward_answer(struct cluster *cluster, uint64_t session_id,
                           const struct message *answer)
{
    uint64_t node_id = pending_requests_remove(&cluster->relay->owed, session_id, answer->request);
    struct cluster_node *node = nodes_find(cluster, node_id);
    if (node) {
        nodes_send(cluster, node,
                   (struct node_item){ITEM_ANSWER, .session_id = session_id,
                                      .bytes = cluster_pack(cluster, answer)});
    }
    return node_id != 0;
}

void relay_send_answer(struct cluster *cluster, uint64_t session_id, const struct message *answer)
{
    const struct cluster_session *session = cluster_find_session(cluster, session_id);
    if (session && !forward_answer(cluster, session_id, answer)) {
        cluster_send(cluster, session->peer, *answer);
    }
}

// Returns true if the answer has to wait for its character's record.
static bool await_save(struct cluster *cluster, uint64_t session_id, const struct message *answer)
{
    uint64_t id = pending_requests_remove(&cluster->relay->to_save, session_id, answer->request);
    if (id == 0 || answer->type != MESSAGE_DONE) {
        return false;
    }
    struct cluster_character *character = cluster_find_character(cluster, (uint32_t)id);
    if (!character || character_is_remote(character)) {
        return false;
    }
    ARRAY_PUSH(character->unsaved,
               (struct unsaved_request){session_id, answer->request, cluster->now_ms});
    character_set_dirty(character);
    cluster_wake_character(cluster, character);
    return true;
}

bool relay_intercept_answer(struct cluster *cluster, uint32_t peer, const struct message *answer)
{
    if (answer->type == MESSAGE_JOINED) {
        struct cluster_character *character = cluster_find_character(cluster, answer->character.id);
        bool waits = character->state == CHARACTER_AUTHORITATIVE && character->revision == 0 &&
                     !character->owes_joined;
        if (waits) {
            character->owes_joined = true;
            character->join_request = answer->request;
            stored_players_note_joined(cluster, character);
        }
        return waits;
    }
    if (answer->type == MESSAGE_ERROR && cluster->edit_store->applying) {
        cluster->edit_store->applying->refused = true;
    }
    const struct cluster_session *session = cluster_session_at(cluster, peer);
    if (!session || answer->request == 0) {
        return false;
    }
    uint64_t session_id = session->record.name.id;
    return await_save(cluster, session_id, answer) || forward_answer(cluster, session_id, answer);
}

void relay_forget(struct cluster *cluster, uint64_t session_id, bool is_closed)
{
    free(pending_requests_take(&cluster->relay->awaited, session_id, 0).items);
    if (is_closed) {
        free(pending_requests_take(&cluster->relay->owed, session_id, 0).items);
        free(pending_requests_take(&cluster->relay->to_save, session_id, 0).items);
    }
}

void relay_fail_requests(struct cluster *cluster, uint64_t node_id)
{
    pending_request_list lost = pending_requests_take(&cluster->relay->awaited, 0, node_id);
    for (size_t i = 0; i < lost.count; i++) {
        const struct pending_request *pending = &lost.items[i];
        const struct cluster_session *session = cluster_find_session(cluster, pending->session_id);
        for (size_t j = 0; session && j < pending->count; j++) {
            cluster_refuse(cluster, session->peer, pending->request, REFUSAL_UNAVAILABLE,
                           LOST_CAUSE);
        }
    }
    ARRAY_FREE(lost);
}
