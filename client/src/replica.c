#include "client/src/replica.h"

#include "client/src/agenda.h"
#include "client/src/lookout.h"
#include "client/src/queues.h"
#include "client/src/resume.h"
#include "client/src/server_clock.h"

enum {
    // Without news, looking ahead more often than this finds nothing new.
    LOOK_INTERVAL_US = 20 * US_PER_MS,
    // A stall inflates the round trip for a while. Looking farther would only replan too early.
    LOOK_ROUND_TRIP_LIMIT_US = 1000 * US_PER_MS,
    // How far two clients' clocks may differ on a usual network, or a busy machine.
    CLOCK_DOUBT_MS = 150,
    // With more reminders than this for each character, the stale ones are cleared out.
    REMINDERS_PER_CHARACTER = 8,
};

struct replica {
    struct replica_options options;
    struct batch_reader *reader;
    struct outbox outbox;
    struct event_queue events;
    struct server_clock clock;
    struct view view;
    struct lookout lookout;
    // A set: it outlasts the view, so its items only point back here.
    id_table owned;
    struct resume resume;
    bool welcomed;
    bool ready;
    struct error last_words;
    uint32_t last_request;
    uint64_t packets;
    int64_t next_look_us;
    agenda arrivals;
};

struct replica *replica_create(struct replica_options options)
{
    struct replica *replica = memory_alloc(1, sizeof *replica);
    replica->options = options;
    replica->reader = batch_reader_create();
    replica->resume.role = options.role;
    replica->resume.token = options.token ? memory_copy_text(options.token) : NULL;
    resume_greet(&replica->resume, &replica->outbox);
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
        resume_finish(&replica->resume);
        ARRAY_FREE(replica->arrivals);
        ARRAY_FREE(replica->owned);
        free(replica);
    }
}

static struct frame present(const struct replica *replica)
{
    return (struct frame){replica->clock.server_us, replica->clock.local_us};
}

static int32_t delay_ms_of(const struct replica *replica, uint32_t character)
{
    return replica_owns(replica, character) ? 0 : replica->options.delay_ms;
}

static struct frame frame_of(const struct replica *replica, uint32_t character)
{
    struct frame frame = present(replica);
    int64_t delay_us = (int64_t)delay_ms_of(replica, character) * US_PER_MS;
    frame.server_us = max_i64(frame.server_us - delay_us, 0);
    return frame;
}

static void announce_arrival(struct replica *replica, struct view_character *character)
{
    const struct replica_path *path = &ARRAY_LAST(character->paths);
    struct motion_plan end = {motion_end_ms(&path->motion), path->motion.speed_mm_s,
                              &ARRAY_LAST(path->motion.points), 1};
    struct message message = {
        .type = MESSAGE_PATH,
        .path = {character->id, path->seq, path->reason, path->status, .motion = end},
    };
    character->travelling = false;
    event_queue_add(&replica->events, REPLICA_ARRIVED, &message);
}

// When it is drawn at the end of its newest path.
static int64_t arrival_ms_of(const struct replica *replica, const struct view_character *character)
{
    return motion_end_ms(&ARRAY_LAST(character->paths).motion) +
           delay_ms_of(replica, character->id);
}

static void expect_arrival(struct replica *replica, const struct view_character *character)
{
    if (character && character->travelling) {
        agenda_add(&replica->arrivals,
                   (struct reminder){arrival_ms_of(replica, character), character->id});
    }
}

static void tidy_arrivals(struct replica *replica)
{
    const id_table *characters = &replica->view.characters;
    if (replica->arrivals.count > REMINDERS_PER_CHARACTER * characters->count) {
        replica->arrivals.count = 0;
        for (size_t i = 0; i < characters->count; i++) {
            expect_arrival(replica, characters->items[i].item);
        }
    }
}

static void add_path(struct replica *replica, struct view_character *character,
                     const struct message_path *path)
{
    if (character->travelling) {
        // It may have set off again before it was drawn arriving. A mere wait is no arrival.
        const struct motion *last = &ARRAY_LAST(character->paths).motion;
        if (last->points.count > 1 && motion_end_ms(last) <= path->motion.start_ms &&
            path->motion.start_ms <= replica_time_ms(replica)) {
            announce_arrival(replica, character);
        }
    }
    view_add_path(character, path, frame_of(replica, character->id));
    int64_t end_ms = motion_end_ms(&ARRAY_LAST(character->paths).motion);
    // An arrival during an outage is still owed to the character's owner.
    bool is_owed = id_table_find(&replica->resume.travellers, character->id) != NULL;
    bool just_met = !is_owed && (!replica->ready || character->first_packet == replica->packets);
    character->travelling = ends_in_arrival(path, character->travelling || is_owed) &&
                            !(just_met && end_ms <= replica_time_ms(replica));
    expect_arrival(replica, character);
    tidy_arrivals(replica);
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
        add_path(replica, character, path);
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    return true;
}

static void remove_character(struct replica *replica, uint32_t id)
{
    // One who leaves on arriving is gone before this client's clock has got that far.
    struct view_character *character = id_table_find(&replica->view.characters, id);
    if (character && character->travelling &&
        motion_end_ms(&ARRAY_LAST(character->paths).motion) <=
            replica_time_ms(replica) + CLOCK_DOUBT_MS) {
        announce_arrival(replica, character);
    }
    view_remove_character(&replica->view, id);
    id_table_remove(&replica->owned, id);
}

static void take_welcome(struct replica *replica, const struct message_welcome *welcome)
{
    bool is_first = !replica_can_resume(replica);
    bool goes_on = resume_welcome(&replica->resume, welcome->ticket, &replica->view,
                                  &replica->owned, &replica->events);
    replica->welcomed = true;
    replica->lookout.headroom_mm = welcome->headroom_mm;
    if (!goes_on || replica->clock.rate != PROTO_RATE_ONE) {
        server_clock_set(&replica->clock, welcome->time_ms, PROTO_RATE_ONE);
        struct message clock = {MESSAGE_CLOCK, .clock = {welcome->time_ms, PROTO_RATE_ONE}};
        if (!is_first) {
            event_queue_add(&replica->events, REPLICA_RECEIVED, &clock);
        }
    }
    if (!is_first) {
        view_clear(&replica->view);
        event_queue_add(&replica->events, REPLICA_RECEIVED,
                        &(struct message){.type = MESSAGE_RESET});
    }
}

// Applies any message but `path` and `pong`.
static bool apply(struct replica *replica, const struct message *message, struct error *error)
{
    switch (message->type) {
    case MESSAGE_WELCOME:
        if (message->welcome.version != PROTO_VERSION) {
            return error_set(error, "the server speaks version %u of the protocol, not %d",
                             message->welcome.version, PROTO_VERSION);
        }
        take_welcome(replica, &message->welcome);
        break;
    case MESSAGE_CLOCK:
        server_clock_set(&replica->clock, message->clock.time_ms, message->clock.rate);
        view_restart_drawing(&replica->view);
        break;
    case MESSAGE_RESET:
        view_clear(&replica->view);
        replica->ready = false;
        break;
    case MESSAGE_READY:
        replica->ready = true;
        resume_ready(&replica->resume, &replica->owned, &replica->events);
        break;
    case MESSAGE_CHARACTER:
        view_put_character(&replica->view, message->character, replica->packets);
        break;
    case MESSAGE_CHARACTER_GONE:
        remove_character(replica, message->character.id);
        break;
    case MESSAGE_JOINED:
        if (!replica_owns(replica, message->character.id)) {
            id_table_add(&replica->owned, message->character.id, replica);
            expect_arrival(replica,
                           id_table_find(&replica->view.characters, message->character.id));
        }
        break;
    case MESSAGE_OBJECT:
        return view_put_object(&replica->view, message, present(replica), error);
    case MESSAGE_OBJECT_GONE:
        view_remove_object(&replica->view, message->object.id);
        break;
    default:
        break;
    }
    return true;
}

static bool receive(struct replica *replica, const struct message *message, struct error *error)
{
    if (message_is_from_client(message->type)) {
        return error_set(error, "%s is a client's message", message_type_name(message->type));
    }
    bool is_unasked_error = message->type == MESSAGE_ERROR && message->request == 0;
    replica->last_words.text[0] = '\0';
    if (is_unasked_error) {
        error_set(&replica->last_words, "%s", message->error.text);
    }
    if (message->type == MESSAGE_PONG) {
        server_clock_hear_pong(&replica->clock, message->ping);
        return true;
    }
    if (message->type == MESSAGE_PATH) {
        return receive_path(replica, message, error);
    }
    if (!apply(replica, message, error)) {
        return false;
    }
    bool is_old_news = message->request != 0
                           ? !resume_note_answer(&replica->resume, message->request)
                           : message->type == MESSAGE_JOINED &&
                                 id_table_find(&replica->resume.former, message->character.id);
    if (!is_old_news) {
        event_queue_add(&replica->events, REPLICA_RECEIVED, message);
    }
    if (is_unasked_error && !replica->welcomed) {
        return error_set(error, "the server refused the connection: %s", message->error.text);
    }
    return true;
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
            outbox_add(&replica->outbox, &message);
            event_queue_add(&replica->events, REPLICA_REPORTED, &message);
        }
    }
}

static void notice_arrivals(struct replica *replica)
{
    uint32_t id = 0;
    while (agenda_take(&replica->arrivals, replica_time_ms(replica), &id)) {
        struct view_character *character = id_table_find(&replica->view.characters, id);
        if (character && character->travelling &&
            arrival_ms_of(replica, character) <= replica_time_ms(replica)) {
            announce_arrival(replica, character);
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
    if (replica->ready && !replica->options.silent && local_us >= replica->next_look_us) {
        look_ahead(replica);
    }
    if (replica->ready) {
        notice_arrivals(replica);
    }
}

void replica_idle(struct replica *replica, int64_t local_us)
{
    server_clock_advance(&replica->clock, local_us);
}

bool replica_can_resume(const struct replica *replica)
{
    return replica->resume.ticket != NULL;
}

void replica_reconnect(struct replica *replica)
{
    if (replica->welcomed) {
        event_queue_add(&replica->events, REPLICA_DROPPED, &(struct message){0});
    }
    replica->welcomed = false;
    replica->ready = false;
    resume_give_up(&replica->resume, &replica->events);
    resume_greet(&replica->resume, &replica->outbox);
}

uint32_t replica_send(struct replica *replica, struct message message)
{
    replica->last_request = replica->last_request % UINT32_MAX + 1;
    message.request = replica->last_request;
    resume_note_request(&replica->resume, &message);
    outbox_add(&replica->outbox, &message);
    return message.request;
}

bool replica_next_packet(struct replica *replica, struct bytes *packet)
{
    return outbox_take(&replica->outbox, packet);
}

bool replica_next_event(struct replica *replica, struct replica_event *event)
{
    return event_queue_take(&replica->events, event);
}

int64_t replica_time_ms(const struct replica *replica)
{
    return replica->clock.server_us / US_PER_MS;
}

int64_t replica_round_trip_us(const struct replica *replica)
{
    return replica->clock.round_trip_us;
}

const char *replica_last_words(const struct replica *replica)
{
    return replica->last_words.text;
}

bool replica_is_welcomed(const struct replica *replica)
{
    return replica->welcomed;
}

bool replica_is_ready(const struct replica *replica)
{
    return replica->ready;
}

// NULL unless the character is in view and has a path.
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
    return found ? &found->paths.items[timeline_index_at(&found->paths, time_ms)] : NULL;
}

bool replica_body(const struct replica *replica, uint32_t object, struct contact_body *body)
{
    const struct view_object *found = id_table_find(&replica->view.objects, object);
    if (found) {
        *body = view_body(found);
    }
    return found != NULL;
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
    return replica->view.characters.items[index].id;
}

uint32_t replica_object_id(const struct replica *replica, size_t index)
{
    return replica->view.objects.items[index].id;
}

const struct message_object *replica_object(const struct replica *replica, uint32_t object)
{
    const struct view_object *found = id_table_find(&replica->view.objects, object);
    return found ? &found->message->object : NULL;
}

struct bytes replica_character_data(const struct replica *replica, uint32_t character)
{
    const struct view_character *found = id_table_find(&replica->view.characters, character);
    return found ? bytes_of(&found->data) : (struct bytes){NULL, 0};
}

bool replica_owns(const struct replica *replica, uint32_t character)
{
    return id_table_find(&replica->owned, character) != NULL;
}

bool replica_character_pose(struct replica *replica, uint32_t character, struct pose *pose)
{
    struct view_character *found = find_placed(replica, character);
    if (found) {
        *pose = drawing_of_character(&found->drawing, &found->paths, frame_of(replica, character));
    }
    return found != NULL;
}

bool replica_object_pose(struct replica *replica, uint32_t object, struct pose *pose)
{
    struct view_object *found = id_table_find(&replica->view.objects, object);
    if (found) {
        *pose = view_draw_object(found, present(replica));
    }
    return found != NULL;
}
