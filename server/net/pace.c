// Keeps one client from delaying the others.
//
// Messages beyond a rate are refused. The processor time that requests take is measured, since one
// plan can cost a thousand times another. Once a session has had its share, its requests wait, in
// order, and all such sessions take turns in what the loop can spare. A host has no rate and a
// large share.
#include "net/hub_state.h"

enum {
    // An empty packet is work too.
    SMALLEST_PACKET_BYTES = 128,
    WAITING_BYTES = 256 << 10,
    HOST_WAITING_BYTES = 64 << 20,
};

static const struct rate BYTES = {HUB_BYTES_PER_S, 4 * PROTO_CLIENT_BATCH_LIMIT};
static const struct rate MESSAGES = {HUB_MESSAGES_PER_S, HUB_MESSAGE_BURST};
// A client that is refused more than this is no game with a high frame rate.
static const struct rate EXCESS = {3 * HUB_MESSAGES_PER_S, 2 * HUB_MESSAGE_BURST};
static const struct rate WORK_US = {50 * 1000, HUB_WORK_BURST_US};
static const struct rate HOST_WORK_US = {800 * 1000, HUB_WORK_BURST_US};

static bool is_host(const struct session *session)
{
    return session->grant.role == ROLE_HOST;
}

bool pace_packet(struct hub *hub, struct caller *caller, size_t size, int64_t now_ms)
{
    return (caller->has_session ? is_host(&hub->sessions.items[caller->peer])
                                : caller->asks_as_host) ||
           allowance_take(&caller->bytes, BYTES, max_i64((int64_t)size, SMALLEST_PACKET_BYTES),
                          now_ms);
}

static bool may_work(struct session *session, int64_t now_ms)
{
    return allowance_has(&session->pace.work_us, is_host(session) ? HOST_WORK_US : WORK_US, 1,
                         now_ms);
}

// Returns the processor time that it took.
static int64_t carry_out(struct hub *hub, uint32_t peer, const struct message *request,
                         int64_t now_ms)
{
    int64_t (*cpu_us)(void) = hub->options.cpu_us;
    // What falls due by now is nobody's request.
    hub_apply(hub, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    int64_t began_us = cpu_us ? cpu_us() : 0;
    hub_request(hub, peer, request, now_ms);
    int64_t took_us = cpu_us ? cpu_us() - began_us : 0;
    allowance_spend(&hub->sessions.items[peer].pace.work_us, took_us);
    return took_us;
}

static void refuse(struct hub *hub, uint32_t peer, uint32_t request, enum refusal code,
                   const char *cause)
{
    hub_reply(hub, peer, (struct message){MESSAGE_ERROR, request, .error = {code, cause}});
}

static void take_request(struct hub *hub, uint32_t peer, const struct message *request,
                         int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    struct pace *pace = &session->pace;
    if (pace->waiting.count == 0 && may_work(session, now_ms)) {
        carry_out(hub, peer, request, now_ms);
    } else if (pace->waiting_bytes >= (is_host(session) ? HOST_WAITING_BYTES : WAITING_BYTES)) {
        refuse(hub, peer, request->request, REFUSAL_LIMIT,
               "too many of this connection's requests wait for their share of planning time");
    } else {
        if (pace->waiting.count == 0) {
            ARRAY_PUSH(hub->behind, peer);
        }
        ARRAY_PUSH(pace->waiting, message_copy(request));
        pace->waiting_bytes += message_copy_size(request);
    }
}

bool pace_message(struct hub *hub, uint32_t peer, const struct message *message, const char *fault,
                  int64_t now_ms)
{
    struct session *session = &hub->sessions.items[peer];
    if (!is_host(session) && !allowance_take(&session->pace.messages, MESSAGES, 1, now_ms)) {
        if (message->request != 0) {
            refuse(hub, peer, message->request, REFUSAL_LIMIT,
                   "this connection sends more messages a second than it may");
        }
        return allowance_take(&session->pace.excess, EXCESS, 1, now_ms);
    }
    if (fault) {
        refuse(hub, peer, message->request, REFUSAL_INVALID, fault);
    } else if (message->type == MESSAGE_PING) {
        struct message_ping pong = {message->ping.stamp, hub_world_time_ms(hub, now_ms)};
        hub_reply(hub, peer, (struct message){MESSAGE_PONG, .ping = pong});
    } else {
        take_request(hub, peer, message, now_ms);
    }
    return true;
}

// One that is invalid waits as the error that it will get.
bool pace_early_message(struct caller *caller, const struct message *message, const char *fault)
{
    struct message invalid = {MESSAGE_ERROR, message->request, .error.text = fault};
    const struct message *kept = fault ? &invalid : message;
    ARRAY_PUSH(caller->early, message_copy(kept));
    caller->early_bytes += message_copy_size(kept);
    return caller->early_bytes <= (caller->asks_as_host ? HOST_WAITING_BYTES : WAITING_BYTES);
}

void pace_discard(struct hub *hub, uint32_t peer)
{
    struct pace *pace = &hub->sessions.items[peer].pace;
    if (pace->waiting.count == 0) {
        return;
    }
    for (size_t i = pace->first_waiting; i < pace->waiting.count; i++) {
        free(pace->waiting.items[i]);
    }
    ARRAY_FREE(pace->waiting);
    pace->first_waiting = 0;
    pace->waiting_bytes = 0;
    index_array_remove(&hub->behind, peer);
}

static void serve_oldest(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    struct pace *pace = &hub->sessions.items[peer].pace;
    struct message *request = pace->waiting.items[pace->first_waiting++];
    pace->waiting_bytes -= message_copy_size(request);
    allowance_spend(&hub->catch_up_us, carry_out(hub, peer, request, now_ms));
    free(request);
    if (pace->first_waiting == pace->waiting.count) {
        pace_discard(hub, peer);
    }
    ARRAY_DROP_TAKEN(pace->waiting, pace->first_waiting);
}

void pace_catch_up(struct hub *hub, int64_t now_ms)
{
    size_t passed_over = 0;
    while (passed_over < hub->behind.count &&
           allowance_has(&hub->catch_up_us, HOST_WORK_US, 1, now_ms)) {
        uint32_t peer = hub->behind.items[hub->turn++ % hub->behind.count];
        if (may_work(&hub->sessions.items[peer], now_ms)) {
            serve_oldest(hub, peer, now_ms);
            passed_over = 0;
        } else {
            passed_over++;
        }
    }
}
