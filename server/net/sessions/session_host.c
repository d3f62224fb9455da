// Implements struct session_host, through which a session store controls the gateway's sessions.
#include "net/sessions/state.h"

#include <stdio.h>

// Finds the connection that made a login request. Returns false if that connection has ended.
static bool find_connection(const struct gateway *gateway, uint64_t login_request, uint32_t *id)
{
    *id = (uint32_t)login_request;
    return gateway->connections.items[*id].login_request == login_request;
}

static uint32_t open_session(void *context, const struct grant *grant)
{
    struct gateway *gateway = context;
    uint32_t peer = session_begin(gateway, grant, gateway->session_host_ms);
    session_set_state(gateway, peer, SESSION_REMOTE);
    return peer;
}

static void close_session(void *context, uint32_t peer)
{
    struct gateway *gateway = context;
    session_end(gateway, peer, gateway->session_host_ms);
}

static void refuse(void *context, uint64_t login_request, struct message_error cause)
{
    struct gateway *gateway = context;
    uint32_t id = 0;
    if (find_connection(gateway, login_request, &id)) {
        gateway_reject(gateway, id, cause, gateway->session_host_ms);
    }
}

static void detach(void *context, uint32_t peer, struct message_error cause)
{
    struct gateway *gateway = context;
    struct gateway_session *session = &gateway->sessions.items[peer];
    if (session->state == SESSION_OPEN) {
        gateway_send_batch(gateway, session);
    }
    bool was_connected = session_detach(gateway, peer);
    session_set_state(gateway, peer, SESSION_REMOTE);
    if (was_connected && cause.code != 0) {
        gateway_reject(gateway, session->connection_id, cause, gateway->session_host_ms);
    } else if (was_connected) {
        struct transport transport = gateway->connections.items[session->connection_id].transport;
        gateway_disconnect(gateway, session->connection_id, gateway->session_host_ms);
        transport.close(transport.context);
    }
}

static void attach(void *context, uint64_t login_request, uint32_t peer, const char *ticket,
                   bool resumes)
{
    struct gateway *gateway = context;
    detach(gateway, peer, (struct message_error){REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE});
    uint32_t id = 0;
    struct error error;
    bool is_connected = find_connection(gateway, login_request, &id);
    uint32_t address = is_connected ? gateway->connections.items[id].transport.address : 0;
    bool fits = sessions_check_room(gateway, address, &error);
    session_set_state(gateway, peer, SESSION_SUSPENDED);
    liveness_note_activity(gateway, peer);
    if (!is_connected || !fits) {
        // A session with something to lose is kept, since its client may try another node.
        size_t owned = 0;
        sim_owned(gateway->sim, peer, &owned);
        session_release(gateway, peer, resumes || owned > 0 ? GATEWAY_HANDOFF_GRACE_MS : 0,
                        gateway->session_host_ms);
        refuse(gateway, login_request, (struct message_error){REFUSAL_LIMIT, error.text});
        return;
    }
    struct gateway_session *session = &gateway->sessions.items[peer];
    snprintf(session->ticket, sizeof session->ticket, "%s", ticket);
    session->address = address;
    gateway->connections.items[id].login_request = 0;
    session_reset_view(gateway, peer);
    session_attach(gateway, id, peer, resumes, gateway->session_host_ms);
    connection_read_early_messages(gateway, id, gateway->session_host_ms);
}

static bool is_silent(const void *context, uint32_t peer)
{
    return liveness_is_silent(context, peer);
}

static void stop_steering(void *context, uint32_t peer)
{
    liveness_stop_steering(context, peer);
}

static void set_grant(void *context, uint32_t peer, const struct grant *grant)
{
    struct gateway *gateway = context;
    session_set_grant(gateway, peer, grant, gateway->session_host_ms);
}

static void tell(void *context, const struct game_message *message)
{
    interest_tell(((struct gateway *)context)->interest, SIM_NOBODY, message);
}

static void pause_events(void *context, uint32_t peer, bool is_paused)
{
    interest_pause(((struct gateway *)context)->interest, peer, is_paused);
}

static bool has_connection(const void *context, uint32_t peer)
{
    return ((const struct gateway *)context)->sessions.items[peer].state == SESSION_OPEN;
}

struct session_host gateway_session_host(struct gateway *gateway)
{
    return (struct session_host){
        .open = open_session,
        .close = close_session,
        .attach = attach,
        .refuse = refuse,
        .detach = detach,
        .is_silent = is_silent,
        .stop_steering = stop_steering,
        .set_grant = set_grant,
        .tell = tell,
        .pause = pause_events,
        .is_connected = has_connection,
        .context = gateway,
        .interest = gateway->interest,
    };
}

enum session_store_state gateway_update_session_store(struct gateway *gateway, int64_t now_ms)
{
    stamps_run_due(gateway, now_ms);
    gateway->session_host_ms = now_ms;
    return gateway->options.driver.session_store->update(gateway->options.driver.context);
}
