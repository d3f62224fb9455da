// Routes each request of a local client to the simulation, the edit store, the relay or a queue.
#include "cluster/authority/ids.h"
#include "cluster/authority/relay.h"
#include "cluster/edits/edit_store.h"
#include "cluster/membership/leases.h"
#include "cluster/sessions/sessions.h"

enum {
    // The limits on a session's queued requests, and on one character's queued commands.
    QUEUE_LIMIT_BYTES = 64 << 20,
    COMMAND_LIMIT = 256,
};

static void command(struct cluster *cluster, struct cluster_session *session,
                    const struct message *request)
{
    struct cluster_character *character =
        cluster_find_character(cluster, message_commanded_character(request));
    struct authority_status status;
    bool is_hosts = sim_is_host(cluster->sim, session->peer) &&
                    message_class_of(request->type) == CLASS_COMMAND;
    bool has_right = character && authority_status_of(cluster->sim, character->id, &status) &&
                     (status.owner == session->peer || is_hosts);
    if (!has_right || (character->state == CHARACTER_AUTHORITATIVE &&
                       request_queue_length(&character->commands) == 0)) {
        relay_execute(cluster, session, request);
    } else if (request_queue_length(&character->commands) >= COMMAND_LIMIT) {
        cluster_refuse(cluster, session->peer, request->request, REFUSAL_UNAVAILABLE,
                       "too many commands wait for the node that holds this character");
    } else {
        request_queue_add(&character->commands, request, session->record.name.id, cluster->now_ms);
        cluster_wake_character(cluster, character);
    }
}

// Returns false if the request must wait. A query or a `join` waits for its sender's earlier edits,
// so that it sees their effects.
static bool try_request(struct cluster *cluster, struct cluster_session *session,
                        const struct message *request)
{
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = session->peer, .message = request};
    bool is_edit = sim_is_edit(cluster->sim, &input);
    bool is_join = message_class_of(request->type) == CLASS_JOIN;
    if ((is_edit || is_join) && !leases_can_write(cluster)) {
        cluster_refuse(cluster, session->peer, request->request, REFUSAL_UNAVAILABLE,
                       NO_NATS_CAUSE);
    } else if (is_edit) {
        return edit_store_begin(cluster, session, request);
    } else if (message_commanded_character(request) != 0) {
        command(cluster, session, request);
    } else if (session->open_edits > 0 || (is_join && !ids_provide(cluster))) {
        return false;
    } else if (is_join) {
        return recall_try_join(cluster, session, request);
    } else {
        relay_execute(cluster, session, request);
    }
    return true;
}

void requests_submit(struct cluster *cluster, struct cluster_session *session,
                     const struct message *request)
{
    if (request_queue_length(&session->requests) == 0 && try_request(cluster, session, request)) {
        return;
    }
    if (session->requests.bytes >= QUEUE_LIMIT_BYTES) {
        cluster_refuse(cluster, session->peer, request->request, REFUSAL_LIMIT,
                       "too many of this connection's requests wait for its edits to be stored");
        return;
    }
    request_queue_add(&session->requests, request, session->record.name.id, cluster->now_ms);
    cluster_wake_session(cluster, session);
}

void requests_retry(struct cluster *cluster, struct cluster_session *session)
{
    while (request_queue_length(&session->requests) > 0 && !cluster_is_over_budget(cluster) &&
           try_request(cluster, session, request_queue_first(&session->requests).request)) {
        request_queue_drop_first(&session->requests);
    }
    if (request_queue_length(&session->requests) > 0) {
        cluster_wake_session(cluster, session);
    }
}
