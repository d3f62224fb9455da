// The hub's life, and how the simulation's events become batches.
#include "net/hub_state.h"
#include "net/log.h"

enum {
    KEPT_BATCH_BYTES = 1024,
    // A batch that has grown to this goes out at once, to stay far below the protocol's limit.
    BATCH_SPLIT_BYTES = 1 << 20,
    // Work on hard plans is shared out in this many turns.
    WORK_TURNS = 4,
};

void hub_send_batch(struct hub *hub, struct session *session)
{
    if (session->batch.count == 0) {
        return;
    }
    caller_send(hub, session->caller, batch_bytes(&session->batch));
    // A view is large and comes once, and thousands of peers must not each keep room for one.
    if (batch_size(&session->batch) > KEPT_BATCH_BYTES) {
        batch_finish(&session->batch);
        session->batch = (struct batch){0};
    } else {
        batch_clear(&session->batch);
    }
}

static void flush_if_large(struct hub *hub, struct session *session)
{
    if (batch_size(&session->batch) >= BATCH_SPLIT_BYTES) {
        hub_send_batch(hub, session);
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

void hub_reply(struct hub *hub, uint32_t peer, struct message message)
{
    if (hub->sessions.items[peer].state != SESSION_OPEN) {
        return;
    }
    if (message.type == MESSAGE_ERROR) {
        metrics_count(&hub->metrics, &message);
        log_write(LOG_DEBUG, "%s is refused: %s",
                  hub_name_caller(hub, hub->sessions.items[peer].caller).text, message.error.text);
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
        hub_reply(hub, event->peer, *event->message);
        return;
    }
    if (event->message->type == MESSAGE_RESET) {
        interest_restart(hub->interest);
        return;
    }
    metrics_count(&hub->metrics, event->message);
    interest_route(hub->interest, event->message);
}

void hub_apply(struct hub *hub, const struct sim_input *input)
{
    if (hub->options.driver.apply) {
        hub->options.driver.apply(hub->options.driver.context, input);
    } else {
        sim_apply(hub->sim, input);
    }
}

int64_t hub_world_time_ms(const struct hub *hub, int64_t now_ms)
{
    const struct sim_driver *driver = &hub->options.driver;
    return driver->time_ms ? driver->time_ms(driver->context, now_ms) : now_ms;
}

static void deliver(void *context, uint32_t peer, const struct batch *news)
{
    struct hub *hub = context;
    struct session *session = &hub->sessions.items[peer];
    if (session->state == SESSION_OPEN) {
        batch_append(&session->batch, news);
        flush_if_large(hub, session);
    }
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
    if (sodium_init() < 0) {
        error_set(error, "cannot start libsodium");
        return NULL;
    }
    struct hub *hub = memory_alloc(1, sizeof *hub);
    struct sim_options sim_options = {
        .emit = route_event,
        .budget = options.budget ? ask_budget : NULL,
        .timing = time_plan,
        .context = hub,
    };
    hub->options = options;
    hub->options.policy = policy_complete(options.policy);
    hub->options.tick_ms = options.tick_ms > 0 ? options.tick_ms : HUB_TICK_MS;
    hub->options.view_range_mm =
        options.view_range_mm > 0 ? options.view_range_mm : INTEREST_DEFAULT_RANGE_MM;
    hub->world = world;
    hub->reader = batch_reader_create();
    hub->sim = options.driver.create
                   ? options.driver.create(options.driver.context, world, nav, sim_options, error)
                   : sim_create(world, nav, sim_options, error);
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
    for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
        batch_finish(&hub->sessions.items[peer].batch);
        pace_discard(hub, peer);
    }
    for (size_t i = 0; i < hub->callers.count; i++) {
        caller_finish(&hub->callers.items[i]);
    }
    interest_destroy(hub->interest);
    sim_destroy(hub->sim);
    ARRAY_FREE(hub->sessions);
    ARRAY_FREE(hub->free_peers);
    ARRAY_FREE(hub->answered);
    ARRAY_FREE(hub->callers);
    ARRAY_FREE(hub->free_callers);
    ARRAY_FREE(hub->behind);
    ARRAY_FREE(hub->stopping);
    ARRAY_FREE(hub->decrypted);
    ARRAY_FREE(hub->encrypted);
    batch_reader_destroy(hub->reader);
    free(hub);
}

const struct sim *hub_sim(const struct hub *hub)
{
    return hub->sim;
}

const struct policy *hub_policy(const struct hub *hub)
{
    return &hub->options.policy;
}

struct metrics *hub_metrics(struct hub *hub)
{
    return &hub->metrics;
}

const struct interest *hub_interest(const struct hub *hub)
{
    return hub->interest;
}

static void change_view(struct hub *hub, uint32_t peer, const struct message *message,
                        int64_t now_ms)
{
    struct error error;
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    hurry(hub, peer);
    if (!interest_aim(hub->interest, peer, &message->view, &error)) {
        hub_reply(hub, peer,
                  (struct message){MESSAGE_ERROR, message->request,
                                   .error = {REFUSAL_FORBIDDEN, error.text}});
    } else if (message->request != 0) {
        hub_reply(hub, peer, (struct message){.type = MESSAGE_DONE, .request = message->request});
    }
}

void hub_request(struct hub *hub, uint32_t peer, const struct message *request, int64_t now_ms)
{
    if (request->type == MESSAGE_VIEW) {
        change_view(hub, peer, request, now_ms);
        return;
    }
    if (request->type == MESSAGE_STEER) {
        hub->sessions.items[peer].liveness.may_steer = true;
    }
    hurry(hub, peer);
    interest_show_once(hub->interest, peer);
    hub_apply(hub, &(struct sim_input){SIM_INPUT_REQUEST, now_ms, peer, .message = request});
}

void hub_work(struct hub *hub, int64_t budget_steps, int64_t now_ms)
{
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    pace_catch_up(hub, now_ms);
    for (int turn = 0; turn < WORK_TURNS; turn++) {
        uint64_t plan = sim_work(hub->sim, budget_steps / WORK_TURNS + 1);
        if (plan != 0) {
            hub_apply(hub, &(struct sim_input){SIM_INPUT_SEARCHED, now_ms, .plan = plan});
        }
    }
}

void hub_answer(struct hub *hub)
{
    for (size_t i = 0; i < hub->answered.count; i++) {
        struct session *session = &hub->sessions.items[hub->answered.items[i]];
        session->has_answer = false;
        hub_send_batch(hub, session);
    }
    hub->answered.count = 0;
}

void hub_tick(struct hub *hub, int64_t now_ms)
{
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    interest_track(hub->interest);
    liveness_tend(hub, now_ms);
    if (now_ms / HUB_TICK_MS != hub->ticked_ms / HUB_TICK_MS) {
        callers_tend(hub, now_ms);
        slow_readers_drop(hub, now_ms);
        sessions_tend(hub, now_ms);
    }
    uint32_t tick_ms = (uint32_t)hub->options.tick_ms;
    int64_t time_ms = max_i64(hub->ticked_ms, now_ms - tick_ms);
    hub->ticked_ms = now_ms;
    while (time_ms++ < now_ms) {
        for (uint32_t peer = (uint32_t)(time_ms % tick_ms); peer < hub->sessions.count;
             peer += tick_ms) {
            interest_review(hub->interest, peer);
            if ((time_ms / tick_ms + peer / tick_ms) % (hub->skipped_ticks + 1) == 0) {
                hub_send_batch(hub, &hub->sessions.items[peer]);
            }
        }
    }
}

void hub_skip_ticks(struct hub *hub, uint32_t count)
{
    hub->skipped_ticks = count;
    hub->metrics.skipped_ticks = count;
}

void hub_flush(struct hub *hub)
{
    for (size_t i = 0; i < hub->sessions.count; i++) {
        hub_send_batch(hub, &hub->sessions.items[i]);
    }
}
