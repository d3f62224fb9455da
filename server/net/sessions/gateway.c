// Creates and ticks the gateway, and turns the simulation's events into batches.
#include "net/ops/log.h"
#include "net/sessions/state.h"
#include "sim/requests/join.h"

enum {
    KEPT_BATCH_BYTES = 1024,
    BATCH_LIMIT_BYTES = PROTO_SERVER_PACKET_BYTES - CIPHER_OVERHEAD_BYTES,
};

void gateway_send_batch(struct gateway *gateway, struct gateway_session *session)
{
    if (session->batch.count == 0) {
        return;
    }
    connection_send(gateway, session->connection_id, batch_bytes(&session->batch));
    // The first view is large and is sent once, so a peer does not keep the memory that it took.
    if (batch_size(&session->batch) > KEPT_BATCH_BYTES) {
        batch_finish(&session->batch);
        session->batch = (struct batch){0};
    } else {
        batch_clear(&session->batch);
    }
}

// Sends what has gathered first, if the packet would otherwise grow too large.
static void append(struct gateway *gateway, struct gateway_session *session,
                   const struct batch *updates)
{
    if (batch_size_at_most(&session->batch) + batch_size_at_most(updates) > BATCH_LIMIT_BYTES) {
        gateway_send_batch(gateway, session);
    }
    batch_append(&session->batch, updates);
}

static void append_message(struct gateway *gateway, struct gateway_session *session,
                           const struct message *message)
{
    batch_clear(&gateway->reply);
    batch_add(&gateway->reply, message);
    append(gateway, session, &gateway->reply);
}

// The description of one character or object can be too large for a packet, though none of its
// messages is.
static void append_one_by_one(struct gateway *gateway, struct gateway_session *session,
                              const struct batch *updates)
{
    struct batch copy = {0};
    struct batch_reader *reader = batch_reader_create();
    struct message message;
    struct error error;
    batch_append(&copy, updates);
    bool is_open = batch_reader_open(reader, batch_bytes(&copy), &error);
    while (is_open && batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        append_message(gateway, session, &message);
    }
    batch_reader_destroy(reader);
    batch_finish(&copy);
}

static void schedule_reply(void *context, uint32_t peer)
{
    struct gateway *gateway = context;
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (!session->has_reply) {
        session->has_reply = true;
        ARRAY_PUSH(gateway->replying, peer);
    }
}

void gateway_reply(struct gateway *gateway, uint32_t peer, struct message message)
{
    if (gateway->sessions.items[peer].state != SESSION_OPEN) {
        return;
    }
    if (message.type == MESSAGE_ERROR) {
        metrics_count(&gateway->metrics, &message);
        log_write(
            LOG_DEBUG, "%s is refused: %s",
            gateway_connection_name(gateway, gateway->sessions.items[peer].connection_id).text,
            message.error.text);
    }
    append_message(gateway, &gateway->sessions.items[peer], &message);
    schedule_reply(gateway, peer);
}

void gateway_reply_done(struct gateway *gateway, uint32_t peer, uint32_t request)
{
    if (request != 0) {
        gateway_reply(gateway, peer, (struct message){.type = MESSAGE_DONE, .request = request});
    }
}

void gateway_refuse(struct gateway *gateway, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause)
{
    gateway_reply(gateway, peer, (struct message){MESSAGE_ERROR, request, .error = {code, cause}});
}

static void route_event(void *context, const struct sim_event *event)
{
    struct gateway *gateway = context;
    if (gateway->options.observe) {
        gateway->options.observe(gateway->options.context, event);
    }
    if (event->peer != SIM_EVERYONE) {
        gateway_reply(gateway, event->peer,
                      interest_redact(gateway->interest, event->peer, *event->message));
        return;
    }
    if (event->message->type == MESSAGE_RESET) {
        interest_restart(gateway->interest);
        return;
    }
    metrics_count(&gateway->metrics, event->message);
    interest_route(gateway->interest, event->message);
}

void gateway_apply(struct gateway *gateway, const struct sim_input *input)
{
    if (gateway->options.driver.apply) {
        gateway->options.driver.apply(gateway->options.driver.context, input);
    } else {
        sim_apply(gateway->sim, input);
    }
}

int64_t gateway_world_time_ms(const struct gateway *gateway, int64_t now_ms)
{
    const struct sim_driver *driver = &gateway->options.driver;
    return driver->time_ms ? driver->time_ms(driver->context, now_ms) : now_ms;
}

static void deliver(void *context, uint32_t peer, const struct batch *updates)
{
    struct gateway *gateway = context;
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (session->state != SESSION_OPEN) {
        return;
    }
    if (updates->count > 1 && batch_size_at_most(updates) > BATCH_LIMIT_BYTES) {
        append_one_by_one(gateway, session, updates);
    } else {
        append(gateway, session, updates);
    }
}

static int64_t ask_budget(void *context, uint64_t plan)
{
    const struct gateway *gateway = context;
    return gateway->options.budget(gateway->options.context, plan);
}

static void time_plan(void *context, enum sim_plan_mark phase)
{
    metrics_time_plan(gateway_metrics(context), phase);
}

struct gateway *gateway_create(const struct world *world, struct nav *nav,
                               struct gateway_options options, struct error *error)
{
    if (sodium_init() < 0) {
        error_set(error, "cannot start libsodium");
        return NULL;
    }
    struct gateway *gateway = memory_alloc(1, sizeof *gateway);
    struct sim_options sim_options = {
        .emit = route_event,
        .budget = options.budget ? ask_budget : NULL,
        .timing = time_plan,
        .context = gateway,
    };
    gateway->options = options;
    gateway->options.policy = policy_complete(options.policy);
    gateway->options.tick_ms = options.tick_ms > 0 ? options.tick_ms : GATEWAY_TICK_MS;
    gateway->options.view_range_mm =
        options.view_range_mm > 0 ? options.view_range_mm : INTEREST_DEFAULT_RANGE_MM;
    gateway->world = world;
    gateway->reader = batch_reader_create();
    gateway->sim = options.driver.create ? options.driver.create(options.driver.context, world, nav,
                                                                 sim_options, error)
                                         : sim_create(world, nav, sim_options, error);
    if (!gateway->sim) {
        gateway_destroy(gateway);
        return NULL;
    }
    gateway->interest =
        interest_create(gateway->sim, (struct interest_options){options.view_range_mm, deliver,
                                                                gateway, schedule_reply});
    sessions_adopt_restored(gateway);
    return gateway;
}

void gateway_destroy(struct gateway *gateway)
{
    if (!gateway) {
        return;
    }
    for (uint32_t peer = 0; peer < gateway->sessions.count; peer++) {
        batch_finish(&gateway->sessions.items[peer].batch);
        ARRAY_FREE(gateway->sessions.items[peer].unclaimed);
        free(gateway->sessions.items[peer].grant);
        rate_limit_discard(gateway, peer);
        stamps_discard(gateway, peer);
        tiles_discard(gateway, peer);
    }
    for (size_t i = 0; i < gateway->connections.count; i++) {
        connection_finish(&gateway->connections.items[i]);
    }
    interest_destroy(gateway->interest);
    sim_destroy(gateway->sim);
    ARRAY_FREE(gateway->sessions);
    ARRAY_FREE(gateway->free_peers);
    ARRAY_FREE(gateway->replying);
    ARRAY_FREE(gateway->connections);
    ARRAY_FREE(gateway->free_connections);
    ARRAY_FREE(gateway->throttled);
    ARRAY_FREE(gateway->held_peers);
    ARRAY_FREE(gateway->tile_peers);
    ARRAY_FREE(gateway->stopping);
    ARRAY_FREE(gateway->decrypted);
    ARRAY_FREE(gateway->encrypted);
    batch_finish(&gateway->reply);
    batch_reader_destroy(gateway->reader);
    free(gateway);
}

const struct sim *gateway_sim(const struct gateway *gateway)
{
    return gateway->sim;
}

const struct policy *gateway_policy(const struct gateway *gateway)
{
    return &gateway->options.policy;
}

struct metrics *gateway_metrics(struct gateway *gateway)
{
    return &gateway->metrics;
}

const struct interest *gateway_interest(const struct gateway *gateway)
{
    return gateway->interest;
}

static void change_view(struct gateway *gateway, uint32_t peer, const struct message *message,
                        int64_t now_ms)
{
    struct error error;
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    schedule_reply(gateway, peer);
    if (interest_aim(gateway->interest, peer, &message->view, &error)) {
        gateway_reply_done(gateway, peer, message->request);
    } else {
        gateway_refuse(gateway, peer, message->request, REFUSAL_FORBIDDEN, error.text);
    }
}

// A `join` that is beyond the peer's rights is left for the simulation to refuse.
static bool reclaims(struct gateway *gateway, uint32_t peer, const struct message *request)
{
    struct error ignored;
    return request->type == MESSAGE_JOIN &&
           request_join_is_allowed(gateway->sim, peer, &request->join, &ignored) &&
           session_reclaim(gateway, peer, request->request);
}

void gateway_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                     int64_t now_ms)
{
    if (request->type == MESSAGE_VIEW) {
        change_view(gateway, peer, request, now_ms);
        return;
    }
    if (request->type == MESSAGE_STEER) {
        gateway->sessions.items[peer].liveness.may_steer = true;
    }
    schedule_reply(gateway, peer);
    interest_show_once(gateway->interest, peer);
    if (request->type == MESSAGE_SEND) {
        game_messages_send(gateway, peer, request, now_ms);
    } else if (!reclaims(gateway, peer, request)) {
        gateway_apply(gateway,
                      &(struct sim_input){SIM_INPUT_REQUEST, now_ms, peer, .message = request});
    }
}

void gateway_work(struct gateway *gateway, int64_t now_ms)
{
    stamps_run_due(gateway, now_ms);
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    rate_limit_run_waiting(gateway, now_ms);
    tiles_work(gateway, now_ms);
}

struct searches *gateway_searches(struct gateway *gateway)
{
    return sim_searches(gateway->sim);
}

void gateway_end_search(struct gateway *gateway, uint64_t plan, int64_t now_ms)
{
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_SEARCHED, now_ms, .plan = plan});
}

void gateway_send_replies(struct gateway *gateway)
{
    for (size_t i = 0; i < gateway->replying.count; i++) {
        struct gateway_session *session = &gateway->sessions.items[gateway->replying.items[i]];
        tiles_review_terms(gateway, gateway->replying.items[i]);
        session->has_reply = false;
        gateway_send_batch(gateway, session);
    }
    gateway->replying.count = 0;
}

void gateway_tick(struct gateway *gateway, int64_t now_ms)
{
    stamps_run_due(gateway, now_ms);
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    interest_track(gateway->interest);
    liveness_update(gateway, now_ms);
    if (now_ms / GATEWAY_TICK_MS != gateway->ticked_ms / GATEWAY_TICK_MS) {
        connections_expire(gateway, now_ms);
        slow_readers_drop(gateway, now_ms);
        sessions_expire(gateway, now_ms);
    }
    uint32_t tick_ms = (uint32_t)gateway->options.tick_ms;
    int64_t time_ms = max_i64(gateway->ticked_ms, now_ms - tick_ms);
    gateway->ticked_ms = now_ms;
    while (time_ms++ < now_ms) {
        for (uint32_t peer = (uint32_t)(time_ms % tick_ms); peer < gateway->sessions.count;
             peer += tick_ms) {
            interest_review(gateway->interest, peer);
            tiles_review_terms(gateway, peer);
            if ((time_ms / tick_ms + peer / tick_ms) % (gateway->skipped_ticks + 1) == 0) {
                gateway_send_batch(gateway, &gateway->sessions.items[peer]);
            }
        }
    }
}

void gateway_skip_ticks(struct gateway *gateway, uint32_t count)
{
    gateway->skipped_ticks = count;
    gateway->metrics.skipped_ticks = count;
}

void gateway_flush(struct gateway *gateway)
{
    for (size_t i = 0; i < gateway->sessions.count; i++) {
        gateway_send_batch(gateway, &gateway->sessions.items[i]);
    }
}
