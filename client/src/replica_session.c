// A replica's session from one connection to the next: after a drop, which the game hears of, and
// through a hand-off, which it does not.
//
//     settled -- handoff --> leaving -- answers are in --> dialling -- welcome --> arriving
//        ^                                                    | fails                ^  |
//        |                                                 returning -- welcome -----+  |
//        +------------------------------- ready ----------------------------------------+
#include "client/src/replica_state.h"

#include <string.h>

enum {
    ANSWER_WAIT_US = 1000 * US_PER_MS,
    // Requests are held during each try, so a node that cannot be reached must not be tried on end.
    SHUN_US = 10 * 1000 * US_PER_MS,
};

static void raise_event(struct replica *replica, const struct message *message)
{
    event_queue_add(&replica->events, REPLICA_RECEIVED, message);
}

static bool is_between_nodes(const struct replica *replica)
{
    return replica->handoff.stage == REPLICA_DIALLING ||
           replica->handoff.stage == REPLICA_RETURNING;
}

static bool must_hold(const struct replica *replica)
{
    return replica->handoff.stage == REPLICA_LEAVING ||
           (!replica->welcomed && replica_can_resume(replica));
}

static void dispatch(struct replica *replica, const struct message *request)
{
    resume_note_request(&replica->resume, request);
    outbox_add(&replica->outbox, request);
}

uint32_t replica_send(struct replica *replica, struct message message)
{
    replica->last_request = replica->last_request % UINT32_MAX + 1;
    message.request = replica->last_request;
    if (must_hold(replica)) {
        ARRAY_PUSH(replica->held, message_copy(&message));
    } else {
        dispatch(replica, &message);
    }
    return message.request;
}

void replica_release_held(struct replica *replica)
{
    if (must_hold(replica)) {
        return;
    }
    for (size_t i = 0; i < replica->held.count; i++) {
        dispatch(replica, replica->held.items[i]);
    }
    message_list_finish(&replica->held);
}

// `ticket` is NULL for the session's own.
static void begin_connection(struct replica *replica, const char *ticket)
{
    replica->welcomed = false;
    replica->last_words.text[0] = '\0';
    replica->last_refusal = 0;
    resume_give_up(&replica->resume, &replica->events);
    resume_greet(&replica->resume, ticket, &replica->outbox);
}

static void note_drop(struct replica *replica)
{
    if (replica->welcomed || is_between_nodes(replica)) {
        event_queue_add(&replica->events, REPLICA_DROPPED, &(struct message){0});
    }
    replica->ready = false;
    replica->handoff.stage = REPLICA_SETTLED;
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
    bool goes_on = resume_welcome(&replica->resume, welcome->ticket, &replica->view,
                                  &replica->owned, &replica->events);
    if (!goes_on || replica->clock.rate != PROTO_RATE_ONE) {
        server_clock_set(&replica->clock, welcome->time_ms, PROTO_RATE_ONE);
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

static void arrive(struct replica *replica)
{
    struct handoff *handoff = &replica->handoff;
    if (handoff->stage == REPLICA_DIALLING && handoff->order->node.character != 0) {
        raise_event(replica, handoff->order);
    }
    handoff->stage = REPLICA_ARRIVING;
    handoff->unconfirmed.count = 0;
    for (size_t i = 0; i < replica->owned.count; i++) {
        id_table_add(&handoff->unconfirmed, replica->owned.items[i].id, replica);
    }
    merge_begin(&replica->merge, &replica->view);
}

bool replica_take_welcome(struct replica *replica, const struct message *message,
                          struct error *error)
{
    if (message->welcome.version != PROTO_VERSION) {
        return error_set(error, "the server speaks version %u of the protocol, not %d",
                         message->welcome.version, PROTO_VERSION);
    }
    if (!is_between_nodes(replica)) {
        start_over(replica, message);
    } else if (resume_goes_on(&replica->resume, message->welcome.ticket)) {
        arrive(replica);
    } else if (replica->handoff.stage == REPLICA_DIALLING) {
        return error_set(error, "the node does not know the hand-off's ticket");
    } else {
        note_drop(replica);
        start_over(replica, message);
    }
    replica->welcomed = true;
    replica->lookout.headroom_mm = message->welcome.headroom_mm;
    nodes_forget_tries(&replica->nodes);
    return true;
}

static void take_leftover(void *context, const struct message *message)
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

void replica_take_ready(struct replica *replica, const struct message *message)
{
    bool is_news = !replica->ready || !replica->merge.active;
    disown_unconfirmed(replica);
    if (replica->merge.active) {
        merge_end(&replica->merge, &replica->view, replica_time_ms(replica), take_leftover,
                  replica);
    }
    if (replica->handoff.stage == REPLICA_ARRIVING) {
        replica->handoff.stage = REPLICA_SETTLED;
    }
    replica->ready = true;
    resume_ready(&replica->resume, &replica->owned, &replica->events);
    if (is_news) {
        raise_event(replica, message);
    }
}

void replica_take_reset(struct replica *replica, const struct message *message)
{
    if (replica->merge.active) {
        merge_begin(&replica->merge, &replica->view);
        return;
    }
    empty_view(replica);
    replica->ready = false;
    raise_event(replica, message);
}

static bool is_shunned(const struct replica *replica, const struct message_node *node)
{
    const struct handoff *handoff = &replica->handoff;
    return handoff->failed && replica->clock.local_us < handoff->shunned_until_us &&
           handoff->failed->node.port == node->port &&
           strcmp(handoff->failed->node.host, node->host) == 0;
}

void replica_take_handoff(struct replica *replica, const struct message *message)
{
    struct handoff *handoff = &replica->handoff;
    if (!replica->welcomed || !replica_can_resume(replica) || is_shunned(replica, &message->node)) {
        return;
    }
    if (handoff->stage != REPLICA_LEAVING) {
        handoff->stage = REPLICA_LEAVING;
        handoff->due_us = replica->clock.local_us + ANSWER_WAIT_US;
    }
    free(handoff->order);
    handoff->order = message_copy(message);
}

enum replica_stage replica_stage(const struct replica *replica)
{
    return replica->handoff.stage;
}

bool replica_may_leave(const struct replica *replica)
{
    return replica->handoff.stage == REPLICA_LEAVING &&
           (!resume_awaits_answers(&replica->resume) ||
            replica->clock.local_us >= replica->handoff.due_us);
}

struct node *replica_leave(struct replica *replica)
{
    const struct message_node *order = &replica->handoff.order->node;
    replica->handoff.stage = REPLICA_DIALLING;
    begin_connection(replica, order->ticket);
    return nodes_hear(&replica->nodes, order->host, (uint16_t)order->port);
}

void replica_turn_back(struct replica *replica)
{
    struct handoff *handoff = &replica->handoff;
    free(handoff->failed);
    handoff->failed = handoff->order;
    handoff->order = NULL;
    handoff->shunned_until_us = replica->clock.local_us + SHUN_US;
    handoff->stage = REPLICA_RETURNING;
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

struct nodes *replica_nodes(struct replica *replica)
{
    return &replica->nodes;
}

void replica_finish_session(struct replica *replica)
{
    message_list_finish(&replica->held);
    free(replica->handoff.order);
    free(replica->handoff.failed);
    ARRAY_FREE(replica->handoff.unconfirmed);
    nodes_finish(&replica->nodes);
    resume_finish(&replica->resume);
}
