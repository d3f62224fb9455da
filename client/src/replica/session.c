// Carries a replica's session from one connection to the next. After a drop, the game gets a reset
// and a fresh view. After a hand-off, the fresh view is merged, and the game sees only changes. A
// hand-off goes through these states:
//
//     NONE -- handoff --> DRAINING -- answers are in --> CONNECTING -- welcome --> MERGING
//      ^                                                     | fails                 ^  |
//      |                                                 RETURNING --- welcome ------+  |
//      +------------------------------------ ready -------------------------------------+
#include "client/src/replica/state.h"

#include <string.h>

enum {
    ANSWER_WAIT_US = 1000 * US_PER_MS,
    // Requests are deferred during each try, so a node that failed is left alone for this long.
    FAILED_NODE_BACKOFF_US = 10 * 1000 * US_PER_MS,
};

static void raise_event(struct replica *replica, const struct message *message)
{
    event_queue_add(&replica->events, REPLICA_RECEIVED, message);
}

static bool is_between_nodes(const struct replica *replica)
{
    return replica->handoff.state == REPLICA_HANDOFF_CONNECTING ||
           replica->handoff.state == REPLICA_HANDOFF_RETURNING;
}

static bool must_defer(const struct replica *replica)
{
    return replica->handoff.state == REPLICA_HANDOFF_DRAINING ||
           (!replica->welcomed && replica_can_resume(replica));
}

static void dispatch(struct replica *replica, struct message *request)
{
    prediction_stamp(&replica->prediction, request);
    resume_note_request(&replica->resume, request);
    outbox_add(&replica->outbox, request);
}

uint32_t replica_send(struct replica *replica, struct message message)
{
    replica->last_request = replica->last_request % UINT32_MAX + 1;
    message.request = replica->last_request;
    if (must_defer(replica)) {
        ARRAY_PUSH(replica->deferred, message_copy(&message));
    } else {
        dispatch(replica, &message);
    }
    return message.request;
}

void replica_send_deferred(struct replica *replica)
{
    if (must_defer(replica)) {
        return;
    }
    for (size_t i = 0; i < replica->deferred.count; i++) {
        dispatch(replica, replica->deferred.items[i]);
    }
    message_list_finish(&replica->deferred);
}

// `ticket` is that of a hand-off, or NULL to use the session's own.
static void begin_connection(struct replica *replica, const char *ticket)
{
    replica->welcomed = false;
    replica->close_reason.text[0] = '\0';
    replica->last_refusal = 0;
    prediction_disconnect(&replica->prediction);
    resume_give_up(&replica->resume, &replica->events);
    resume_queue_hello(&replica->resume, ticket, &replica->outbox);
}

static void note_drop(struct replica *replica)
{
    if (replica->welcomed || is_between_nodes(replica)) {
        event_queue_add(&replica->events, REPLICA_DROPPED, &(struct message){0});
    }
    replica->ready = false;
    replica->handoff.state = REPLICA_HANDOFF_NONE;
    replica->handoff.unconfirmed.count = 0;
}

void replica_reconnect(struct replica *replica)
{
    note_drop(replica);
    begin_connection(replica, NULL);
}

static void empty_view(struct replica *replica)
{
    view_clear(&replica->view);
    merge_clear(&replica->merge);
}

static void start_over(struct replica *replica, const struct message *message)
{
    const struct message_welcome *welcome = &message->welcome;
    bool is_first = !replica_can_resume(replica);
    bool continues = resume_welcome(&replica->resume, welcome->ticket, &replica->view,
                                    &replica->owned, &replica->events);
    if (!continues || replica->clock.rate != PROTO_RATE_ONE) {
        replica_set_clock(replica, welcome->time_ms, PROTO_RATE_ONE);
        struct message clock = {MESSAGE_CLOCK, .clock = {welcome->time_ms, PROTO_RATE_ONE}};
        if (!is_first) {
            raise_event(replica, &clock);
        }
    }
    if (!is_first) {
        empty_view(replica);
        raise_event(replica, &(struct message){.type = MESSAGE_RESET});
    }
    raise_event(replica, message);
}

static void begin_merge(struct replica *replica)
{
    struct replica_handoff *handoff = &replica->handoff;
    if (handoff->state == REPLICA_HANDOFF_CONNECTING && handoff->message->node.character != 0) {
        raise_event(replica, handoff->message);
    }
    handoff->state = REPLICA_HANDOFF_MERGING;
    handoff->unconfirmed.count = 0;
    for (size_t i = 0; i < replica->owned.count; i++) {
        id_table_add(&handoff->unconfirmed, replica->owned.items[i].id, replica);
    }
    merge_begin(&replica->merge, &replica->view);
}

bool replica_handle_welcome(struct replica *replica, const struct message *message,
                            struct error *error)
{
    if (message->welcome.version != PROTO_VERSION) {
        return error_set(error, "the server speaks version %u of the protocol, not %d",
                         message->welcome.version, PROTO_VERSION);
    }
    if (!is_between_nodes(replica)) {
        start_over(replica, message);
    } else if (resume_continues(&replica->resume, message->welcome.ticket)) {
        begin_merge(replica);
    } else if (replica->handoff.state == REPLICA_HANDOFF_CONNECTING) {
        return error_set(error, "the node does not know the hand-off's ticket");
    } else {
        note_drop(replica);
        start_over(replica, message);
    }
    replica->welcomed = true;
    replica->role = message->welcome.role;
    replica->contacts.headroom_mm = message->welcome.headroom_mm;
    known_nodes_forget_tries(&replica->nodes);
    return true;
}

static void remove_stale(void *context, const struct message *message)
{
    struct replica *replica = context;
    if (message->type == MESSAGE_CHARACTER_GONE) {
        arrivals_remove_character(replica, message->character.id);
    } else if (message->type == MESSAGE_OBJECT_GONE) {
        view_remove_object(&replica->view, message->object.id);
    }
    raise_event(replica, message);
}

static void disown_unconfirmed(struct replica *replica)
{
    id_table *unconfirmed = &replica->handoff.unconfirmed;
    for (size_t i = 0; i < unconfirmed->count; i++) {
        uint32_t id = unconfirmed->items[i].id;
        const struct view_character *character = id_table_find(&replica->view.characters, id);
        if (!id_table_remove(&replica->owned, id)) {
            continue;
        }
        if (character && character->stale) {
            view_remove_character(&replica->view, id);
        }
        raise_event(replica, &(struct message){MESSAGE_CHARACTER_GONE, .character.id = id});
    }
    unconfirmed->count = 0;
}

void replica_handle_ready(struct replica *replica, const struct message *message)
{
    bool is_new = !replica->ready || !replica->merge.active;
    disown_unconfirmed(replica);
    if (replica->merge.active) {
        merge_end(&replica->merge, &replica->view, replica_time_ms(replica), remove_stale, replica);
    }
    if (replica->handoff.state == REPLICA_HANDOFF_MERGING) {
        replica->handoff.state = REPLICA_HANDOFF_NONE;
    }
    replica->ready = true;
    resume_ready(&replica->resume, &replica->owned, &replica->events);
    if (is_new) {
        raise_event(replica, message);
    }
}

void replica_handle_reset(struct replica *replica, const struct message *message)
{
    if (replica->merge.active) {
        merge_begin(&replica->merge, &replica->view);
        return;
    }
    empty_view(replica);
    replica->ready = false;
    raise_event(replica, message);
}

static bool failed_recently(const struct replica *replica, const struct message_node *node)
{
    const struct replica_handoff *handoff = &replica->handoff;
    return handoff->failed && replica->clock.local_us < handoff->retry_after_us &&
           handoff->failed->node.port == node->port &&
           strcmp(handoff->failed->node.host, node->host) == 0;
}

void replica_handle_handoff(struct replica *replica, const struct message *message)
{
    struct replica_handoff *handoff = &replica->handoff;
    if (!replica->welcomed || !replica_can_resume(replica) ||
        failed_recently(replica, &message->node)) {
        return;
    }
    if (handoff->state != REPLICA_HANDOFF_DRAINING) {
        handoff->state = REPLICA_HANDOFF_DRAINING;
        handoff->due_us = replica->clock.local_us + ANSWER_WAIT_US;
    }
    free(handoff->message);
    handoff->message = message_copy(message);
}

enum replica_handoff_state replica_handoff_state(const struct replica *replica)
{
    return replica->handoff.state;
}

bool replica_handoff_is_due(const struct replica *replica)
{
    return replica->handoff.state == REPLICA_HANDOFF_DRAINING &&
           (!resume_awaits_answers(&replica->resume) ||
            replica->clock.local_us >= replica->handoff.due_us);
}

struct known_node *replica_follow_handoff(struct replica *replica)
{
    assert(replica->handoff.state == REPLICA_HANDOFF_DRAINING);
    const struct message_node *message = &replica->handoff.message->node;
    replica->handoff.state = REPLICA_HANDOFF_CONNECTING;
    begin_connection(replica, message->ticket);
    return known_nodes_add(&replica->nodes, message->host, (uint16_t)message->port);
}

void replica_abort_handoff(struct replica *replica)
{
    struct replica_handoff *handoff = &replica->handoff;
    assert(handoff->state == REPLICA_HANDOFF_CONNECTING);
    free(handoff->failed);
    handoff->failed = handoff->message;
    handoff->message = NULL;
    handoff->retry_after_us = replica->clock.local_us + FAILED_NODE_BACKOFF_US;
    handoff->state = REPLICA_HANDOFF_RETURNING;
    begin_connection(replica, NULL);
}

bool replica_can_resume(const struct replica *replica)
{
    return replica->resume.ticket != NULL;
}

bool replica_may_try_elsewhere(const struct replica *replica)
{
    return replica_can_resume(replica) &&
           (replica->last_refusal == REFUSAL_UNAVAILABLE ||
            (replica->last_refusal == REFUSAL_LIMIT && !replica->welcomed));
}

struct known_nodes *replica_nodes(struct replica *replica)
{
    return &replica->nodes;
}

void replica_finish_session(struct replica *replica)
{
    message_list_finish(&replica->deferred);
    free(replica->handoff.message);
    free(replica->handoff.failed);
    ARRAY_FREE(replica->handoff.unconfirmed);
    known_nodes_finish(&replica->nodes);
    resume_finish(&replica->resume);
}
