// Keeps one client from delaying the others.
//
// Messages beyond a rate are refused. The processor time of requests is limited too, since one path
// can cost a thousand times as much as another. Once a session has had its share, it is throttled:
// its requests wait in order, and all such sessions take turns in the loop's spare time. A host has
// no limit on its rate, and a large share of the time.
#include "net/sessions/state.h"

enum {
    // A packet counts as at least this size, since even an empty one takes work.
    SMALLEST_PACKET_BYTES = 128,
    WAITING_BYTES = 256 << 10,
    HOST_WAITING_BYTES = 64 << 20,
};

static const struct rate BYTES = {GATEWAY_BYTES_PER_S, 4 * PROTO_CLIENT_BATCH_LIMIT};
static const struct rate MESSAGES = {GATEWAY_MESSAGES_PER_S, GATEWAY_MESSAGE_BURST};
// The limit on refused messages. A high frame rate cannot explain more, so more is a flood.
static const struct rate EXCESS = {3 * GATEWAY_MESSAGES_PER_S, 2 * GATEWAY_MESSAGE_BURST};
static const struct rate WORK_US = {50 * 1000, GATEWAY_WORK_BURST_US};
static const struct rate HOST_WORK_US = {800 * 1000, GATEWAY_WORK_BURST_US};

bool rate_limit_packet(struct gateway *gateway, struct gateway_connection *connection, size_t size,
                       int64_t now_ms)
{
    return (connection->has_session ? session_is_host(&gateway->sessions.items[connection->peer])
                                    : connection->asks_as_host) ||
           leaky_bucket_take(&connection->bytes, BYTES,
                             max_i64((int64_t)size, SMALLEST_PACKET_BYTES), now_ms);
}

static bool may_work(struct gateway_session *session, int64_t now_ms)
{
    return leaky_bucket_has(&session->rate_limit.work_us,
                            session_is_host(session) ? HOST_WORK_US : WORK_US, 1, now_ms);
}

// Runs a request, and returns the processor time that it took.
static int64_t run_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                           int64_t now_ms)
{
    int64_t (*cpu_us)(void) = gateway->options.cpu_us;
    // Time advances first, so that the peer is not charged for timers that have fallen due.
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_TIME, .time_ms = now_ms});
    int64_t began_us = cpu_us ? cpu_us() : 0;
    gateway_request(gateway, peer, request, now_ms);
    int64_t took_us = cpu_us ? cpu_us() - began_us : 0;
    leaky_bucket_spend(&gateway->sessions.items[peer].rate_limit.work_us, took_us);
    return took_us;
}

void rate_limit_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                        int64_t now_ms)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    struct rate_limit *rate_limit = &session->rate_limit;
    if (rate_limit->waiting.count == 0 && may_work(session, now_ms)) {
        run_request(gateway, peer, request, now_ms);
    } else if (rate_limit->waiting_bytes >=
               (session_is_host(session) ? HOST_WAITING_BYTES : WAITING_BYTES)) {
        gateway_refuse(
            gateway, peer, request->request, REFUSAL_LIMIT,
            "too many of this connection's requests wait for their share of planning time");
    } else {
        if (rate_limit->waiting.count == 0) {
            ARRAY_PUSH(gateway->throttled, peer);
        }
        ARRAY_PUSH(rate_limit->waiting, message_copy(request));
        rate_limit->waiting_bytes += message_copy_size(request);
    }
}

bool rate_limit_message(struct gateway *gateway, uint32_t peer, const struct message *message,
                        const char *fault, int64_t now_ms)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (!session_is_host(session) &&
        !leaky_bucket_take(&session->rate_limit.messages, MESSAGES, 1, now_ms)) {
        if (message->request != 0) {
            gateway_refuse(gateway, peer, message->request, REFUSAL_LIMIT,
                           "this connection sends more messages a second than it may");
        }
        return leaky_bucket_take(&session->rate_limit.excess, EXCESS, 1, now_ms);
    }
    if (fault) {
        gateway_refuse(gateway, peer, message->request, REFUSAL_INVALID, fault);
    } else if (message->type == MESSAGE_PING) {
        struct message_ping pong = {message->ping.stamp, gateway_world_time_ms(gateway, now_ms)};
        gateway_reply(gateway, peer, (struct message){MESSAGE_PONG, .ping = pong});
    } else if (message->type == MESSAGE_FIND_TILE) {
        tiles_take_order(gateway, peer, &message->tile);
    } else {
        stamps_take_request(gateway, peer, message, now_ms);
    }
    return true;
}

// An invalid message is kept as the error that will answer it.
bool rate_limit_early_message(struct gateway_connection *connection, const struct message *message,
                              const char *fault)
{
    struct message invalid = {MESSAGE_ERROR, message->request, .error.text = fault};
    const struct message *kept = fault ? &invalid : message;
    ARRAY_PUSH(connection->early_messages, message_copy(kept));
    connection->early_bytes += message_copy_size(kept);
    return connection->early_bytes <=
           (connection->asks_as_host ? HOST_WAITING_BYTES : WAITING_BYTES);
}

void rate_limit_discard(struct gateway *gateway, uint32_t peer)
{
    struct rate_limit *rate_limit = &gateway->sessions.items[peer].rate_limit;
    if (rate_limit->waiting.count == 0) {
        return;
    }
    for (size_t i = rate_limit->first_waiting; i < rate_limit->waiting.count; i++) {
        free(rate_limit->waiting.items[i]);
    }
    ARRAY_FREE(rate_limit->waiting);
    rate_limit->first_waiting = 0;
    rate_limit->waiting_bytes = 0;
    index_array_remove(&gateway->throttled, peer);
}

static void serve_oldest(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    struct rate_limit *rate_limit = &gateway->sessions.items[peer].rate_limit;
    struct message *request = rate_limit->waiting.items[rate_limit->first_waiting++];
    rate_limit->waiting_bytes -= message_copy_size(request);
    leaky_bucket_spend(&gateway->catch_up_us, run_request(gateway, peer, request, now_ms));
    free(request);
    if (rate_limit->first_waiting == rate_limit->waiting.count) {
        rate_limit_discard(gateway, peer);
    }
    ARRAY_DROP_TAKEN(rate_limit->waiting, rate_limit->first_waiting);
}

void rate_limit_run_waiting(struct gateway *gateway, int64_t now_ms)
{
    size_t skipped = 0;
    while (skipped < gateway->throttled.count &&
           leaky_bucket_has(&gateway->catch_up_us, HOST_WORK_US, 1, now_ms)) {
        uint32_t peer = gateway->throttled.items[gateway->turn++ % gateway->throttled.count];
        if (may_work(&gateway->sessions.items[peer], now_ms)) {
            serve_oldest(gateway, peer, now_ms);
            skipped = 0;
        } else {
            skipped++;
        }
    }
}
