// What a registrar may do to the hub's sessions.
#include "net/hub_state.h"

#include <stdio.h>

// Returns false if the greeting's connection has gone.
static bool find_caller(const struct hub *hub, uint64_t login_request, uint32_t *number)
{
    *number = (uint32_t)login_request;
    return hub->callers.items[*number].login_request == login_request;
}

static uint32_t open_session(void *context, const struct grant *grant)
{
    struct hub *hub = context;
    uint32_t peer = session_begin(hub, grant, hub->session_host_ms);
    session_set_state(hub, peer, SESSION_AWAY);
    return peer;
}

static void close_session(void *context, uint32_t peer)
{
    struct hub *hub = context;
    session_end(hub, peer, hub->session_host_ms);
}

static void refuse(void *context, uint64_t login_request, struct message_error cause)
{
    struct hub *hub = context;
    uint32_t number = 0;
    if (find_caller(hub, login_request, &number)) {
        hub_turn_away(hub, number, cause, hub->session_host_ms);
    }
}

static void unseat(void *context, uint32_t peer, struct message_error cause)
{
    struct hub *hub = context;
    struct session *session = &hub->sessions.items[peer];
    if (session->state == SESSION_OPEN) {
        hub_send_batch(hub, session);
    }
    bool was_connected = session_vacate(hub, peer);
    session_set_state(hub, peer, SESSION_AWAY);
    if (was_connected && cause.code != 0) {
        hub_turn_away(hub, session->caller, cause, hub->session_host_ms);
    } else if (was_connected) {
        struct hub_line line = hub->callers.items[session->caller].line;
        hub_disconnect(hub, session->caller, hub->session_host_ms);
        line.close(line.context);
    }
}

static void seat(void *context, uint64_t login_request, uint32_t peer, const char *ticket,
                 bool resumes)
{
    struct hub *hub = context;
    unseat(hub, peer, (struct message_error){REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE});
    uint32_t number = 0;
    struct error error;
    bool waits = find_caller(hub, login_request, &number);
    uint32_t address = waits ? hub->callers.items[number].line.address : 0;
    bool fits = sessions_check_room(hub, address, &error);
    session_set_state(hub, peer, SESSION_HELD);
    liveness_hear(hub, peer);
    if (!waits || !fits) {
        // Its client may try another node.
        size_t owned = 0;
        sim_owned(hub->sim, peer, &owned);
        session_release(hub, peer, resumes || owned > 0 ? HUB_MOVE_MS : 0, hub->session_host_ms);
        refuse(hub, login_request, (struct message_error){REFUSAL_LIMIT, error.text});
        return;
    }
    struct session *session = &hub->sessions.items[peer];
    snprintf(session->ticket, sizeof session->ticket, "%s", ticket);
    session->address = address;
    hub->callers.items[number].login_request = 0;
    session_reset_view(hub, peer);
    session_seat(hub, number, peer, resumes, hub->session_host_ms);
    caller_catch_up(hub, number, hub->session_host_ms);
}

static bool is_silent(const void *context, uint32_t peer)
{
    return liveness_is_silent(context, peer);
}

static void stop_steering(void *context, uint32_t peer)
{
    liveness_stop_steering(context, peer);
}

struct session_host hub_session_host(struct hub *hub)
{
    return (struct session_host){open_session, close_session, seat, refuse,       unseat,
                                 is_silent,    stop_steering, hub,  hub->interest};
}

enum session_store_state hub_tend(struct hub *hub, int64_t now_ms)
{
    hub->session_host_ms = now_ms;
    return hub->options.driver.session_store->tend(hub->options.driver.context);
}
