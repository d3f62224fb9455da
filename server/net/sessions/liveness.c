// Stops the steering characters of a client that has fallen silent.
//
// `steer` has no goal, so a character would run on until its session ended. The gateway stops it
// with an ordinary `stop` request in that client's name, which is recorded like any other. All
// traffic counts as activity, so a client that is holding a key down need send no message: ENet
// pings by itself, and the gateway pings a WebSocket.
#include "net/sessions/state.h"

enum {
    // A longer gap between two ticks is the server's own stall.
    TICK_GAP_LIMIT_MS = 250,
    PROBE_MS = 500,
    // The check repeats, since a `steer` may have been queued, or its character on another node.
    RECHECK_MS = 250,
    // One update does this much work. Checking a character costs 1, and stopping it STOP_WORK.
    WORK_LIMIT = 20 * 1000,
    STOP_WORK = 200,
};

void liveness_note_activity(struct gateway *gateway, uint32_t peer)
{
    gateway->sessions.items[peer].liveness.active_ms = gateway->listening_ms;
    liveness_cancel(gateway, peer);
}

bool liveness_is_silent(const struct gateway *gateway, uint32_t peer)
{
    const struct gateway_session *session = &gateway->sessions.items[peer];
    return session_is_local(session) &&
           gateway->listening_ms - session->liveness.active_ms >= SESSION_SILENCE_MS;
}

void liveness_stop_steering(struct gateway *gateway, uint32_t peer)
{
    struct liveness *liveness = &gateway->sessions.items[peer].liveness;
    if (!liveness->is_stopping) {
        liveness->is_stopping = true;
        liveness->next_character = 0;
        ARRAY_PUSH(gateway->stopping, peer);
    }
}

void liveness_cancel(struct gateway *gateway, uint32_t peer)
{
    gateway->sessions.items[peer].liveness.is_stopping = false;
}

static void check_session(struct gateway *gateway, uint32_t peer)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    struct liveness *liveness = &session->liveness;
    if (session->state == SESSION_OPEN && liveness->may_steer &&
        gateway->listening_ms - max_i64(liveness->active_ms, liveness->probed_ms) >= PROBE_MS) {
        const struct transport *transport =
            &gateway->connections.items[session->connection_id].transport;
        liveness->probed_ms = gateway->listening_ms;
        if (transport->probe) {
            transport->probe(transport->context);
        }
    }
    if (liveness_is_silent(gateway, peer) && gateway->listening_ms >= liveness->check_ms) {
        liveness->check_ms = gateway->listening_ms + RECHECK_MS;
        liveness_stop_steering(gateway, peer);
    }
}

static void stop(struct gateway *gateway, uint32_t peer, uint32_t character, int64_t now_ms)
{
    struct message stop = {MESSAGE_STOP, .command.character = character};
    gateway_apply(gateway, &(struct sim_input){SIM_INPUT_REQUEST, now_ms, peer, .message = &stop});
}

// Stops the characters that a host steers for their owners, and returns the work that this took.
static int stop_others(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    index_array ids = sim_steered_for_others(gateway->sim, peer);
    size_t count = (size_t)min_i64((int64_t)ids.count, WORK_LIMIT / STOP_WORK);
    for (size_t i = 0; i < count; i++) {
        stop(gateway, peer, ids.items[i], now_ms);
    }
    gateway->sessions.items[peer].liveness.is_stopping = count < ids.count;
    ARRAY_FREE(ids);
    return 1 + (int)count * STOP_WORK;
}

// Checks the peer's next character, and returns the work that this took.
static int check_next(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    struct liveness *liveness = &gateway->sessions.items[peer].liveness;
    size_t count = 0;
    const uint32_t *ids = sim_owned(gateway->sim, peer, &count);
    if (liveness->next_character >= count) {
        return stop_others(gateway, peer, now_ms);
    }
    uint32_t character = ids[liveness->next_character++];
    if (sim_steerer(gateway->sim, character) != peer) {
        return 1;
    }
    stop(gateway, peer, character, now_ms);
    return STOP_WORK;
}

// The newest peer goes first, so a player never waits for a host's thousands of characters.
static void stop_some(struct gateway *gateway, int64_t now_ms)
{
    for (int work = 0; work < WORK_LIMIT && gateway->stopping.count > 0;) {
        uint32_t peer = ARRAY_LAST(gateway->stopping);
        if (gateway->sessions.items[peer].liveness.is_stopping) {
            work += check_next(gateway, peer, now_ms);
        } else {
            gateway->stopping.count--;
        }
    }
}

void liveness_update(struct gateway *gateway, int64_t now_ms)
{
    int64_t before_ms = gateway->listening_ms;
    gateway->listening_ms += clamp_i64(now_ms - gateway->ticked_ms, 0, TICK_GAP_LIMIT_MS);
    if (gateway->listening_ms / GATEWAY_TICK_MS != before_ms / GATEWAY_TICK_MS) {
        for (uint32_t peer = 0; peer < gateway->sessions.count; peer++) {
            check_session(gateway, peer);
        }
    }
    stop_some(gateway, now_ms);
}
