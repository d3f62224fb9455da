#include "client/src/replica.h"

#include "client/src/replica_state.h"

enum {
    // Without news, looking ahead more often than this finds nothing new.
    LOOK_INTERVAL_US = 20 * US_PER_MS,
    // A stall inflates the round trip for a while. Looking farther would only replan too early.
    LOOK_ROUND_TRIP_LIMIT_US = 1000 * US_PER_MS,
};

struct replica *replica_create(struct replica_options options)
{
    struct replica *replica = memory_alloc(1, sizeof *replica);
    replica->options = options;
    replica->reader = batch_reader_create();
    replica->resume.role = options.role;
    replica->resume.token = options.token ? memory_copy_text(options.token) : NULL;
    resume_greet(&replica->resume, NULL, &replica->outbox);
    return replica;
}

void replica_destroy(struct replica *replica)
{
    if (replica) {
        batch_reader_destroy(replica->reader);
        outbox_finish(&replica->outbox);
        event_queue_finish(&replica->events);
        view_clear(&replica->view);
        lookout_finish(&replica->lookout);
        merge_clear(&replica->merge);
        replica_finish_session(replica);
        ARRAY_FREE(replica->arrivals);
        ARRAY_FREE(replica->owned);
        free(replica);
    }
}

static bool receive_path(struct replica *replica, const struct message *message,
                         struct error *error)
{
    const struct message_path *path = &message->path;
    struct view_character *character = id_table_find(&replica->view.characters, path->character);
    if (!character) {
        return error_set(error, "a path came for the unknown character %u", path->character);
    }
    if (character->paths.count == 0 || path->seq > ARRAY_LAST(character->paths).seq) {
        arrivals_add_path(replica, character, path);
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return true;
}

// Applies news of the world, or an answer.
static bool apply(struct replica *replica, const struct message *message, struct error *error)
{
    switch (message->type) {
    case MESSAGE_CLOCK:
        server_clock_set(&replica->clock, message->clock.time_ms, message->clock.rate);
        view_restart_drawing(&replica->view);
        break;
    case MESSAGE_CHARACTER:
        view_put_character(&replica->view, message->character, replica->packets);
        break;
    case MESSAGE_CHARACTER_GONE:
        arrivals_remove_character(replica, message->character.id);
        break;
    case MESSAGE_JOINED:
        id_table_remove(&replica->handoff.unconfirmed, message->character.id);
        if (!replica_owns(replica, message->character.id)) {
            id_table_add(&replica->owned, message->character.id, replica);
            arrivals_expect(replica,
                            id_table_find(&replica->view.characters, message->character.id));
        }
        break;
    case MESSAGE_OBJECT:
        return view_put_object(&replica->view, message, replica_frame(replica), error);
    case MESSAGE_OBJECT_GONE:
        view_remove_object(&replica->view, message->object.id);
        break;
    default:
        break;
    }
    return true;
}

// A session that goes on is told again what it owns.
static bool is_old_news(struct replica *replica, const struct message *message)
{
    if (message->request != 0) {
        return !resume_note_answer(&replica->resume, message->request);
    }
    return message->type == MESSAGE_JOINED &&
           (replica_owns(replica, message->character.id) ||
            id_table_find(&replica->resume.former, message->character.id));
}

static bool receive_news(struct replica *replica, struct message *message, struct error *error)
{
    if (!merge_sift(&replica->merge, &replica->view, message)) {
        return true;
    }
    bool is_old = is_old_news(replica, message);
    if (!apply(replica, message, error)) {
        return false;
    }
    if (!is_old) {
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return true;
}

static bool receive_last_words(struct replica *replica, const struct message *message,
                               struct error *error)
{
    error_set(&replica->last_words, "%s", message->error.text);
    replica->last_refusal = message->error.code;
    // The game need not hear of what the client gets round by itself.
    if (!replica_may_try_elsewhere(replica) && replica->handoff.stage != REPLICA_DIALLING &&
        !replica->merge.active) {
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return replica->welcomed ||
           error_set(error, "the server refused the connection: %s", message->error.text);
}

static bool receive(struct replica *replica, struct message *message, struct error *error)
{
    if (message_is_from_client(message->type)) {
        return error_set(error, "%s is a client's message", message_type_name(message->type));
    }
    replica->last_words.text[0] = '\0';
    replica->last_refusal = 0;
    switch (message->type) {
    case MESSAGE_PONG:
        server_clock_hear_pong(&replica->clock, message->ping);
        return true;
    case MESSAGE_PATH:
        return receive_path(replica, message, error);
    case MESSAGE_WELCOME:
        return replica_take_welcome(replica, message, error);
    case MESSAGE_READY:
        replica_take_ready(replica, message);
        return true;
    case MESSAGE_RESET:
        replica_take_reset(replica, message);
        return true;
    case MESSAGE_HANDOFF:
        replica_take_handoff(replica, message);
        return true;
    case MESSAGE_NODE:
        nodes_hear(&replica->nodes, message->node.host, (uint16_t)message->node.port);
        return true;
    default:
        return message->type == MESSAGE_ERROR && message->request == 0
                   ? receive_last_words(replica, message, error)
                   : receive_news(replica, message, error);
    }
}

bool replica_receive(struct replica *replica, struct bytes packet, int64_t local_us,
                     struct error *error)
{
    server_clock_advance(&replica->clock, local_us);
    replica->packets++;
    replica->next_look_us = INT64_MIN;
    if (!batch_reader_open(replica->reader, packet, error)) {
        return false;
    }
    struct message message;
    enum batch_result result;
    while ((result = batch_reader_next(replica->reader, &message, error)) == BATCH_MESSAGE) {
        if (!receive(replica, &message, error)) {
            return false;
        }
    }
    // Not before now, since a `handoff` may follow `welcome` at once.
    replica_release_held(replica);
    return result == BATCH_END;
}

static void look_ahead(struct replica *replica)
{
    const struct server_clock *clock = &replica->clock;
    replica->next_look_us = clock->local_us + LOOK_INTERVAL_US;
    int64_t ahead_us =
        min_i64(clock->round_trip_us, LOOK_ROUND_TRIP_LIMIT_US) + REPLICA_LOOK_AHEAD_MS * US_PER_MS;
    int64_t now_ms = replica_time_ms(replica);
    int64_t until_ms = now_ms + server_clock_span_us(clock, ahead_us) / US_PER_MS;
    for (size_t i = 0; i < replica->owned.count; i++) {
        struct view_character *character =
            id_table_find(&replica->view.characters, replica->owned.items[i].id);
        struct message message = {.type = MESSAGE_COLLISION};
        if (character && lookout_scan(&replica->lookout, &replica->view, character, now_ms,
                                      until_ms, &message.report)) {
            event_queue_add(&replica->events, REPLICA_REPORTED, &message);
            message.report.object = merge_wire_number(&replica->merge, message.report.object);
            outbox_add(&replica->outbox, &message);
        }
    }
}

void replica_update(struct replica *replica, int64_t local_us)
{
    server_clock_advance(&replica->clock, local_us);
    struct message ping = {.type = MESSAGE_PING};
    if (server_clock_take_ping(&replica->clock, &ping.ping.stamp)) {
        outbox_add(&replica->outbox, &ping);
    }
    bool knows_objects = replica->ready && replica->welcomed && !replica->merge.active;
    if (knows_objects && !replica->options.silent && local_us >= replica->next_look_us) {
        look_ahead(replica);
    }
    if (replica->ready) {
        arrivals_notice(replica);
    }
}

void replica_idle(struct replica *replica, int64_t local_us)
{
    server_clock_advance(&replica->clock, local_us);
    if (replica->ready) {
        arrivals_notice(replica);
    }
}

bool replica_next_packet(struct replica *replica, struct bytes *packet)
{
    return outbox_take(&replica->outbox, packet);
}

bool replica_next_event(struct replica *replica, struct replica_event *event)
{
    return event_queue_take(&replica->events, event);
}
