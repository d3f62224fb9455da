#include "client/src/replica/replica.h"

#include "client/src/replica/state.h"

enum {
    // Until a packet comes, predicting contacts more often than this finds nothing new.
    PREDICTION_INTERVAL_US = 20 * US_PER_MS,
    // A stall inflates the round trip for a while. Looking farther would only replan too early.
    LOOK_ROUND_TRIP_LIMIT_US = 1000 * US_PER_MS,
};

struct replica *replica_create(struct replica_options options)
{
    struct replica *replica = memory_alloc(1, sizeof *replica);
    replica->options = options;
    replica->prediction.view = &replica->view;
    replica->reader = batch_reader_create();
    replica->resume.role = options.role;
    replica->resume.token = options.token ? memory_copy_text(options.token) : NULL;
    resume_queue_hello(&replica->resume, NULL, &replica->outbox);
    return replica;
}

void replica_destroy(struct replica *replica)
{
    if (replica) {
        batch_reader_destroy(replica->reader);
        outbox_finish(&replica->outbox);
        event_queue_finish(&replica->events);
        view_clear(&replica->view);
        contact_predictor_finish(&replica->contacts);
        prediction_finish(&replica->prediction);
        merge_clear(&replica->merge);
        replica_finish_session(replica);
        ARRAY_FREE(replica->arrival_queue);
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

void replica_set_clock(struct replica *replica, int64_t time_ms, int32_t rate)
{
    server_clock_set(&replica->clock, time_ms, rate);
    replica->prediction.clock = (struct drawing_clock){0};
}

// Applies a change to the world, or an answer.
static bool apply(struct replica *replica, const struct message *message, struct error *error)
{
    switch (message->type) {
    case MESSAGE_CLOCK:
        replica_set_clock(replica, message->clock.time_ms, message->clock.rate);
        view_reset_smoothing(&replica->view);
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
            arrivals_schedule(replica,
                              id_table_find(&replica->view.characters, message->character.id));
        }
        break;
    case MESSAGE_OBJECT:
        return view_put_object(&replica->view, message, replica_render_time(replica), error);
    case MESSAGE_OBJECT_GONE:
        view_remove_object(&replica->view, message->object.id);
        break;
    default:
        break;
    }
    return true;
}

// Returns true if the message needs no event: it answers a request that was given up, or repeats
// what a resumed session owns.
static bool is_redundant(struct replica *replica, const struct message *message)
{
    if (message->request != 0) {
        return !resume_note_answer(&replica->resume, message->request);
    }
    return message->type == MESSAGE_JOINED &&
           (replica_owns(replica, message->character.id) ||
            id_table_find(&replica->resume.previously_owned, message->character.id));
}

static bool receive_update(struct replica *replica, struct message *message, struct error *error)
{
    if (!merge_filter(&replica->merge, &replica->view, message)) {
        return true;
    }
    bool is_old = is_redundant(replica, message);
    if (!apply(replica, message, error)) {
        return false;
    }
    if (!is_old) {
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return true;
}

static bool receive_close_reason(struct replica *replica, const struct message *message,
                                 struct error *error)
{
    error_set(&replica->close_reason, "%s", message->error.text);
    replica->last_refusal = message->error.code;
    // The game gets no event for a failure that the client works round by itself.
    if (!replica_may_try_elsewhere(replica) &&
        replica->handoff.state != REPLICA_HANDOFF_CONNECTING && !replica->merge.active) {
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return replica->welcomed ||
           error_set(error, "the server refused the connection: %s", message->error.text);
}

static void receive_pong(struct replica *replica, struct message_ping pong)
{
    if (server_clock_add_pong(&replica->clock, pong)) {
        drawing_clock_add_pong(&replica->prediction.clock, replica->clock.origin_us + pong.stamp,
                               pong.time_ms);
    }
}

static bool receive(struct replica *replica, struct message *message, struct error *error)
{
    if (message_is_from_client(message->type)) {
        return error_set(error, "%s is a client's message", message_type_name(message->type));
    }
    replica->close_reason.text[0] = '\0';
    replica->last_refusal = 0;
    if (!prediction_receive(&replica->prediction, message, error)) {
        return false;
    }
    switch (message->type) {
    case MESSAGE_PONG:
        receive_pong(replica, message->ping);
        return true;
    case MESSAGE_TILE:
    case MESSAGE_PREDICTION:
        return true;
    case MESSAGE_PATH:
        return receive_path(replica, message, error);
    case MESSAGE_WELCOME:
        return replica_handle_welcome(replica, message, error);
    case MESSAGE_READY:
        replica_handle_ready(replica, message);
        return true;
    case MESSAGE_RESET:
        replica_handle_reset(replica, message);
        return true;
    case MESSAGE_HANDOFF:
        replica_handle_handoff(replica, message);
        return true;
    case MESSAGE_NODE:
        known_nodes_add(&replica->nodes, message->node.host, (uint16_t)message->node.port);
        return true;
    default:
        return message->type == MESSAGE_ERROR && message->request == 0
                   ? receive_close_reason(replica, message, error)
                   : receive_update(replica, message, error);
    }
}

bool replica_receive(struct replica *replica, struct bytes packet, int64_t local_us,
                     struct error *error)
{
    server_clock_advance(&replica->clock, local_us);
    replica->packets++;
    replica->next_prediction_us = INT64_MIN;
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
    // Deferred requests wait for the end of the packet, since a `handoff` may follow `welcome` at
    // once.
    replica_send_deferred(replica);
    return result == BATCH_END;
}

static void report_contacts(struct replica *replica)
{
    const struct server_clock *clock = &replica->clock;
    replica->next_prediction_us = clock->local_us + PREDICTION_INTERVAL_US;
    int64_t ahead_us =
        min_i64(clock->round_trip_us, LOOK_ROUND_TRIP_LIMIT_US) + REPLICA_LOOK_AHEAD_MS * US_PER_MS;
    int64_t now_ms = replica_time_ms(replica);
    int64_t until_ms = now_ms + server_clock_span_us(clock, ahead_us) / US_PER_MS;
    for (size_t i = 0; i < replica->owned.count; i++) {
        struct view_character *character =
            id_table_find(&replica->view.characters, replica->owned.items[i].id);
        struct message message = {.type = MESSAGE_COLLISION};
        if (character && replica_predict_contact(&replica->contacts, &replica->view, character,
                                                 now_ms, until_ms, &message.report)) {
            event_queue_add(&replica->events, REPLICA_REPORTED, &message);
            message.report.object = merge_wire_id(&replica->merge, message.report.object);
            outbox_add(&replica->outbox, &message);
        }
    }
}

// Several characters must be drawn at one time, or they would seem to overlap.
static uint32_t predicted_character(const struct replica *replica)
{
    bool predicts = replica->role == ROLE_PLAYER && replica->owned.count == 1 &&
                    replica->clock.rate == PROTO_RATE_ONE;
    return predicts ? replica->owned.items[0].id : 0;
}

static void advance(struct replica *replica, int64_t local_us)
{
    server_clock_advance(&replica->clock, local_us);
    if (replica->options.predicts) {
        prediction_update(&replica->prediction, predicted_character(replica),
                          replica_render_time(replica));
    }
}

void replica_update(struct replica *replica, int64_t local_us)
{
    advance(replica, local_us);
    if (replica->welcomed && replica->prediction.clock.is_running) {
        prediction_order_tiles(&replica->prediction, local_us, &replica->outbox);
    }
    struct message ping = {.type = MESSAGE_PING};
    if (server_clock_take_ping(&replica->clock, &ping.ping.stamp)) {
        outbox_add(&replica->outbox, &ping);
    }
    bool knows_objects = replica->ready && replica->welcomed && !replica->merge.active;
    if (knows_objects && !replica->options.silent && local_us >= replica->next_prediction_us) {
        report_contacts(replica);
    }
    if (replica->ready) {
        arrivals_announce_due(replica);
    }
}

void replica_idle(struct replica *replica, int64_t local_us)
{
    advance(replica, local_us);
    if (replica->ready) {
        arrivals_announce_due(replica);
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

struct render_time replica_render_time(const struct replica *replica)
{
    return (struct render_time){replica->clock.server_us, replica->clock.local_us};
}

int32_t replica_delay_ms(const struct replica *replica, uint32_t character)
{
    return replica_owns(replica, character) ? 0 : replica->options.delay_ms;
}

struct render_time replica_character_render_time(const struct replica *replica, uint32_t character)
{
    struct render_time time = replica_render_time(replica);
    int64_t delay_us = (int64_t)replica_delay_ms(replica, character) * US_PER_MS;
    time.server_us = max_i64(time.server_us - delay_us, 0);
    return time;
}

int64_t replica_time_ms(const struct replica *replica)
{
    return replica->clock.server_us / US_PER_MS;
}

int64_t replica_round_trip_us(const struct replica *replica)
{
    return replica->clock.round_trip_us;
}

const char *replica_close_reason(const struct replica *replica)
{
    return replica->close_reason.text;
}

bool replica_is_welcomed(const struct replica *replica)
{
    return replica->welcomed;
}

bool replica_is_ready(const struct replica *replica)
{
    return replica->ready;
}

// Returns NULL unless the character is in view and has a path.
static struct view_character *find_placed(const struct replica *replica, uint32_t id)
{
    struct view_character *character = id_table_find(&replica->view.characters, id);
    return character && character->paths.count > 0 ? character : NULL;
}

const struct replica_path *replica_newest_path(const struct replica *replica, uint32_t character)
{
    return replica_path_at(replica, character, INT64_MAX);
}

const struct replica_path *replica_path_at(const struct replica *replica, uint32_t character,
                                           int64_t time_ms)
{
    const struct view_character *found = find_placed(replica, character);
    return found ? &found->paths.items[PATH_QUEUE_INDEX_AT(found->paths, time_ms)] : NULL;
}

const struct replica_path_queue *replica_paths(const struct replica *replica, uint32_t character)
{
    const struct view_character *found = find_placed(replica, character);
    return found ? &found->paths : NULL;
}

size_t replica_character_count(const struct replica *replica)
{
    return replica->view.characters.count;
}

size_t replica_object_count(const struct replica *replica)
{
    return replica->view.objects.count;
}

uint32_t replica_character_id(const struct replica *replica, size_t index)
{
    assert(index < replica->view.characters.count);
    return replica->view.characters.items[index].id;
}

uint32_t replica_object_id(const struct replica *replica, size_t index)
{
    assert(index < replica->view.objects.count);
    return replica->view.objects.items[index].id;
}

const struct message_object *replica_object(const struct replica *replica, uint32_t object)
{
    const struct view_object *found = id_table_find(&replica->view.objects, object);
    return found ? &found->message->object : NULL;
}

const struct message_character *replica_character(const struct replica *replica, uint32_t character)
{
    const struct view_character *found = id_table_find(&replica->view.characters, character);
    return found ? &found->about : NULL;
}

struct bytes replica_character_data(const struct replica *replica, uint32_t character)
{
    const struct message_character *found = replica_character(replica, character);
    return found ? found->data : (struct bytes){NULL, 0};
}

int32_t replica_yaw_at(const struct replica *replica, uint32_t character, int64_t time_ms)
{
    const struct view_character *found = find_placed(replica, character);
    assert(found);
    return view_character_yaw(&replica->view, found, time_ms);
}

int64_t replica_drawn_us(const struct replica *replica, uint32_t character)
{
    return prediction_draws(&replica->prediction, character)
               ? replica->prediction.clock.server_us
               : replica_character_render_time(replica, character).server_us;
}

enum leg_kind replica_drawn_kind(struct replica *replica, uint32_t character)
{
    const struct replica_path_queue *paths = replica_paths(replica, character);
    if (!paths) {
        return LEG_WALK;
    }
    if (prediction_draws(&replica->prediction, character)) {
        return prediction_kind(&replica->prediction);
    }
    int64_t drawn_ms = replica_drawn_us(replica, character) / US_PER_MS;
    return replica_path_kind(replica_path_queue_at(paths, drawn_ms), drawn_ms);
}

bool replica_owns(const struct replica *replica, uint32_t character)
{
    return id_table_find(&replica->owned, character) != NULL;
}

bool replica_character_pose(struct replica *replica, uint32_t character, struct smoothed_pose *pose)
{
    struct view_character *found = find_placed(replica, character);
    if (found && prediction_draws(&replica->prediction, character)) {
        *pose = prediction_pose(&replica->prediction);
    } else if (found) {
        *pose = view_character_pose(&replica->view, found,
                                    replica_character_render_time(replica, character));
    }
    return found != NULL;
}

bool replica_object_pose(struct replica *replica, uint32_t object, struct smoothed_pose *pose)
{
    struct view_object *found = id_table_find(&replica->view.objects, object);
    if (found) {
        *pose = view_object_pose(found, replica_render_time(replica));
    }
    return found != NULL;
}
