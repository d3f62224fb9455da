// Stops the steering characters of a client that has fallen silent.
//
// `steer` has no goal, so a character would run on until its session ended. The hub stops it with
// an ordinary `stop` request in its owner's name, which a recording holds like any other. Whatever
// comes from a client is a sign of life, so one that only holds a key need send no message: ENet
// pings by itself, and a WebSocket is probed.
#include "net/hub_state.h"

enum {
    // A longer gap between two ticks is the server's own stall.
    TICK_GAP_LIMIT_MS = 250,
    PROBE_MS = 500,
    // A `steer` may have been waiting, or its character on the way here, at the last check.
    RECHECK_MS = 250,
    // One call does this much work, where checking a character counts 1.
    WORK_LIMIT = 20 * 1000,
    STOP_WORK = 200,
};

void liveness_hear(struct hub *hub, uint32_t peer)
{
    hub->sessions.items[peer].liveness.heard_ms = hub->listened_ms;
    liveness_cancel(hub, peer);
}

bool liveness_is_silent(const struct hub *hub, uint32_t peer)
{
    const struct session *session = &hub->sessions.items[peer];
    return (session->state == SESSION_OPEN || session->state == SESSION_HELD) &&
           hub->listened_ms - session->liveness.heard_ms >= SESSION_SILENCE_MS;
}

void liveness_stop_steering(struct hub *hub, uint32_t peer)
{
    struct liveness *liveness = &hub->sessions.items[peer].liveness;
    if (!liveness->is_stopping) {
        liveness->is_stopping = true;
        liveness->next_character = 0;
        ARRAY_PUSH(hub->stopping, peer);
    }
}

void liveness_cancel(struct hub *hub, uint32_t peer)
{
    hub->sessions.items[peer].liveness.is_stopping = false;
}

static void review(struct hub *hub, uint32_t peer)
{
    struct session *session = &hub->sessions.items[peer];
    struct liveness *liveness = &session->liveness;
    if (session->state == SESSION_OPEN && liveness->may_steer &&
        hub->listened_ms - max_i64(liveness->heard_ms, liveness->probed_ms) >= PROBE_MS) {
        const struct hub_line *line = &hub->callers.items[session->caller].line;
        liveness->probed_ms = hub->listened_ms;
        if (line->probe) {
            line->probe(line->context);
        }
    }
    if (liveness_is_silent(hub, peer) && hub->listened_ms >= liveness->check_ms) {
        liveness->check_ms = hub->listened_ms + RECHECK_MS;
        liveness_stop_steering(hub, peer);
    }
}

// Checks the peer's next character, and returns the work that this took.
static int check_next(struct hub *hub, uint32_t peer, int64_t now_ms)
{
    struct liveness *liveness = &hub->sessions.items[peer].liveness;
    size_t count = 0;
    const uint32_t *ids = sim_owned(hub->sim, peer, &count);
    if (liveness->next_character >= count) {
        liveness->is_stopping = false;
        return 1;
    }
    uint32_t id = ids[liveness->next_character++];
    if (!sim_is_steering(hub->sim, id)) {
        return 1;
    }
    struct message stop = {MESSAGE_STOP, .command.character = id};
    hub_apply(hub, &(struct sim_input){SIM_INPUT_REQUEST, now_ms, peer, .message = &stop});
    return STOP_WORK;
}

// The newest peer goes first, so a player never waits for a host's thousands of characters.
static void stop_some(struct hub *hub, int64_t now_ms)
{
    for (int work = 0; work < WORK_LIMIT && hub->stopping.count > 0;) {
        uint32_t peer = ARRAY_LAST(hub->stopping);
        if (hub->sessions.items[peer].liveness.is_stopping) {
            work += check_next(hub, peer, now_ms);
        } else {
            hub->stopping.count--;
        }
    }
}

void liveness_tend(struct hub *hub, int64_t now_ms)
{
    int64_t before_ms = hub->listened_ms;
    hub->listened_ms += clamp_i64(now_ms - hub->ticked_ms, 0, TICK_GAP_LIMIT_MS);
    if (hub->listened_ms / HUB_TICK_MS != before_ms / HUB_TICK_MS) {
        for (uint32_t peer = 0; peer < hub->sessions.count; peer++) {
            review(hub, peer);
        }
    }
    stop_some(hub, now_ms);
}
