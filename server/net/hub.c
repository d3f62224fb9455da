#include "net/hub.h"

#include "net/log.h"
#include "shared/polygon.h"

enum {
    // A batch that has grown to this goes out at once, to stay far below the protocol's limit.
    BATCH_SPLIT_BYTES = 1 << 20,
    // Work on hard plans is shared out in this many turns.
    WORK_TURNS = 4,
};

enum session_state {
    SESSION_FREE,
    SESSION_AWAITING_HELLO,
    SESSION_OPEN,
};

struct session {
    enum session_state state;
    struct hub_line line;
    int64_t connected_ms;
    struct batch batch;
    // It is listed in `answered`.
    bool has_answer;
};

struct hub {
    struct hub_options options;
    const struct world *world;
    struct sim *sim;
    ARRAY(struct session) sessions;
    index_array free_peers;
    index_array answered;
    struct batch_reader *reader;
    struct interest *interest;
    int64_t ticked_ms;
    struct metrics metrics;
};

static void flush(struct hub *hub, struct session *session)
{
    if (session->batch.count == 0) {
        return;
    }
    hub->metrics.batches_sent++;
    hub->metrics.bytes_sent += batch_size(&session->batch);
    session->line.send(session->line.context, batch_bytes(&session->batch));
    // A view can be large, and is sent only once.
    if (batch_size(&session->batch) > PROTO_CLIENT_BATCH_LIMIT) {
        batch_finish(&session->batch);
        session->batch = (struct batch){0};
    } else {
        batch_clear(&session->batch);
    }
}

static void flush_if_large(struct hub *hub, struct session *session)
{
    if (batch_size(&session->batch) >= BATCH_SPLIT_BYTES) {
        flush(hub, session);
    }
}

static void hurry(struct hub *hub, uint32_t peer)
{
    struct session *session = &hub->sessions.items[peer];
    if (!session->has_answer) {
        session->has_answer = true;
        ARRAY_PUSH(hub->answered, peer);
    }
}

static void answer(struct hub *hub, uint32_t peer, struct message message)
{
    if (message.type == MESSAGE_ERROR) {
        metrics_count(&hub->metrics, &message);
        log_write(LOG_DEBUG, "peer %u is refused: %s", peer, message.error.text);
    }
    batch_add(&hub->sessions.items[peer].batch, &message);
    flush_if_large(hub, &hub->sessions.items[peer]);
    hurry(hub, peer);
}

static void route_event(void *context, const struct sim_event *event)
{
    struct hub *hub = context;
    if (hub->options.observe) {
        hub->options.observe(hub->options.context, event);
    }
    if (event->peer != SIM_EVERYONE) {
        answer(hub, event->peer, *event->message);
        return;
    }
    metrics_count(&hub->metrics, event->message);
    interest_route(hub->interest, event->message);
}

static void deliver(void *context, uint32_t peer, const struct batch *news)
{
    struct hub *hub = context;
    batch_append(&hub->sessions.items[peer].batch, news);
    flush_if_large(hub, &hub->sessions.items[peer]);
}

static int64_t ask_budget(void *context, uint64_t plan)
{
    const struct hub *hub = context;
    return hub->options.budget(hub->options.context, plan);
}

static void time_plan(void *context, enum sim_plan_mark mark)
{
    metrics_time_plan(hub_metrics(context), mark);
}

struct hub *hub_create(const struct world *world, struct nav *nav, struct hub_options options,
                       struct error *error)
{
    struct hub *hub = memory_alloc(1, sizeof *hub);
    struct sim_options sim_options = {
        .emit = route_event,
        .budget = options.budget ? ask_budget : NULL,
        .timing = time_plan,
        .context = hub,
    };
    hub->options = options;
    hub->options.tick_ms = options.tick_ms > 0 ? options.tick_ms : HUB_TICK_MS;
    hub->world = world;
    hub->reader = batch_reader_create();
    hub->sim = sim_create(world, nav, sim_options, error);
    if (!hub->sim) {
        hub_destroy(hub);
        return NULL;
    }
    hub->interest =
        interest_create(hub->sim, (struct interest_options){options.view_range_mm, deliver, hub});
    return hub;
}

void hub_destroy(struct hub *hub)
{
    if (!hub) {
        return;
    }
    for (size_t i = 0; i < hub->sessions.count; i++) {
        batch_finish(&hub->sessions.items[i].batch);
    }
    interest_destroy(hub->interest);
    sim_destroy(hub->sim);
    ARRAY_FREE(hub->sessions);
    ARRAY_FREE(hub->free_peers);
    ARRAY_FREE(hub->answered);
    batch_reader_destroy(hub->reader);
    free(hub);
}

const struct sim *hub_sim(const struct hub *hub)
{
    return hub->sim;
}

struct metrics *hub_metrics(struct hub *hub)
{
    return &hub->metrics;
}

const struct interest *hub_interest(const struct hub *hub)
{
    return hub->interest;
}

uint32_t hub_connect(struct hub *hub, struct hub_line line, int64_t now_ms)
{
    if (hub->free_peers.count == 0) {
        ARRAY_PUSH(hub->free_peers, (uint32_t)hub->sessions.count);
        ARRAY_PUSH(hub->sessions, (struct session){0});
    }
    uint32_t peer = hub->free_peers.items[--hub->free_peers.count];
    struct session *session = &hub->sessions.items[peer];
    session->state = SESSION_AWAITING_HELLO;
    session->line = line;
    session->connected_ms = now_ms;
    hub->metrics.connects++;
    log_write(LOG_DEBUG, "peer %u has connected", peer);
    return peer;
}

void hub_disconnect(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    if (session->state == SESSION_OPEN) {
        interest_exit(hub->interest, peer);
        sim_apply(hub->sim, &(struct sim_input){SIM_INPUT_EXIT, now_ms, .peer = peer});
    }
    hub->metrics.disconnects++;
    log_write(LOG_DEBUG, "peer %u is gone", peer);
    session->state = SESSION_FREE;
    batch_clear(&session->batch);
    ARRAY_PUSH(hub->free_peers, peer);
}

static void turn_away(struct hub *hub, uint32_t peer, enum refusal code, const char *cause,
                      int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    log_write(LOG_WARN, "peer %u is turned away: %s", peer, cause);
    answer(hub, peer, (struct message){MESSAGE_ERROR, .error = {code, cause}});
    flush(hub, session);
    hub_disconnect(hub, peer, now_ms);
    session->line.close(session->line.context);
}

static struct sim_rights rights_of(enum role role, bool trusted)
{
    if (trusted) {
        return (struct sim_rights){SIM_CHARACTER_LIMIT, MOTION_SPEED_LIMIT_MM_S, .place = true,
                                   .edit = true};
    }
    return (struct sim_rights){
        .character_limit = role == ROLE_PLAYER ? 1 : 0,
        .top_speed_mm_s = MOTION_DEFAULT_SPEED_MM_S,
    };
}

static void greet(struct hub *hub, uint32_t peer, const struct message *message, int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    if (message->type != MESSAGE_HELLO) {
        turn_away(hub, peer, REFUSAL_INVALID, "the first message must be `hello`", now_ms);
        return;
    }
    enum role role = message->hello.role;
    if (message->hello.version < PROTO_VERSION) {
        turn_away(hub, peer, REFUSAL_VERSION, "the client's protocol is too old", now_ms);
        return;
    }
    if (role == ROLE_HOST && !session->line.trusted) {
        turn_away(hub, peer, REFUSAL_FORBIDDEN,
                  "only a client on the server's own machine may be a host", now_ms);
        return;
    }
    // This brings the world up to date first, so that the view misses nothing and repeats nothing.
    struct sim_input enter = {SIM_INPUT_ENTER, now_ms, peer,
                              .rights = rights_of(role, session->line.trusted)};
    sim_apply(hub->sim, &enter);
    session->state = SESSION_OPEN;
    struct message_welcome welcome = {PROTO_VERSION, role, now_ms,
                                      .headroom_mm = hub->world->height_mm};
    answer(hub, peer, (struct message){MESSAGE_WELCOME, .welcome = welcome});
    struct interest_rights sight = {session->line.trusted, role == ROLE_SPECTATOR};
    interest_enter(hub->interest, peer, sight, sight.sees_all && role != ROLE_PLAYER);
}

static void change_view(struct hub *hub, uint32_t peer, const struct message *message,
                        int64_t now_ms)
{
    struct error error;
    sim_apply(hub->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    hurry(hub, peer);
    if (!interest_aim(hub->interest, peer, &message->view, &error)) {
        answer(hub, peer,
               (struct message){MESSAGE_ERROR, message->request,
                                .error = {REFUSAL_FORBIDDEN, error.text}});
    } else if (message->request != 0) {
        answer(hub, peer, (struct message){.type = MESSAGE_DONE, .request = message->request});
    }
}

static void handle(struct hub *hub, uint32_t peer, const struct message *message, int64_t now_ms)
{
    if (hub->sessions.items[peer].state == SESSION_AWAITING_HELLO) {
        greet(hub, peer, message, now_ms);
    } else if (message->type == MESSAGE_PING) {
        answer(hub, peer, (struct message){MESSAGE_PONG, .ping = {message->ping.stamp, now_ms}});
    } else if (message->type == MESSAGE_VIEW) {
        change_view(hub, peer, message, now_ms);
    } else {
        hurry(hub, peer);
        interest_show_once(hub->interest, peer);
        sim_apply(hub->sim,
                  &(struct sim_input){SIM_INPUT_REQUEST, now_ms, peer, .message = message});
    }
}

void hub_receive(struct hub *hub, uint32_t peer, struct bytes packet, int64_t now_ms)
{
    const struct session *session = &hub->sessions.items[peer];
    struct error error;
    hub->metrics.batches_received++;
    hub->metrics.bytes_received += packet.size;
    if (!batch_reader_open(hub->reader, packet, &error)) {
        turn_away(hub, peer, REFUSAL_INVALID, error.text, now_ms);
        return;
    }
    while (session->state != SESSION_FREE) {
        struct message message;
        enum batch_result result = batch_reader_next(hub->reader, &message, &error);
        if (result == BATCH_END) {
            break;
        }
        if (result == BATCH_MESSAGE) {
            handle(hub, peer, &message, now_ms);
        } else if (session->state == SESSION_OPEN) {
            answer(hub, peer,
                   (struct message){MESSAGE_ERROR, message.request,
                                    .error = {REFUSAL_INVALID, error.text}});
        } else {
            turn_away(hub, peer, REFUSAL_INVALID, error.text, now_ms);
        }
    }
    // The first view waits this long, in case a `view` comes with the `hello`.
    if (session->state == SESSION_OPEN) {
        interest_show_once(hub->interest, peer);
    }
}

void hub_work(struct hub *hub, int64_t budget_steps, int64_t now_ms)
{
    sim_apply(hub->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    for (int turn = 0; turn < WORK_TURNS; turn++) {
        uint64_t plan = sim_work(hub->sim, budget_steps / WORK_TURNS + 1);
        if (plan != 0) {
            sim_apply(hub->sim, &(struct sim_input){SIM_INPUT_SEARCHED, now_ms, .plan = plan});
        }
    }
}

void hub_answer(struct hub *hub)
{
    for (size_t i = 0; i < hub->answered.count; i++) {
        struct session *session = &hub->sessions.items[hub->answered.items[i]];
        session->has_answer = false;
        flush(hub, session);
    }
    hub->answered.count = 0;
}

static void tick_peer(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    if (session->state == SESSION_AWAITING_HELLO &&
        now_ms - session->connected_ms > HUB_HELLO_TIMEOUT_MS) {
        turn_away(hub, peer, REFUSAL_LIMIT, "no `hello` came in time", now_ms);
    }
    interest_review(hub->interest, peer);
    flush(hub, session);
}

void hub_tick(struct hub *hub, int64_t now_ms)
{
    sim_apply(hub->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    interest_track(hub->interest);
    uint32_t tick_ms = (uint32_t)hub->options.tick_ms;
    int64_t time_ms = max_i64(hub->ticked_ms, now_ms - tick_ms);
    hub->ticked_ms = now_ms;
    while (time_ms++ < now_ms) {
        for (uint32_t peer = (uint32_t)(time_ms % tick_ms); peer < hub->sessions.count;
             peer += tick_ms) {
            tick_peer(hub, peer, now_ms);
        }
    }
}

void hub_flush(struct hub *hub)
{
    for (size_t i = 0; i < hub->sessions.count; i++) {
        flush(hub, &hub->sessions.items[i]);
    }
}
