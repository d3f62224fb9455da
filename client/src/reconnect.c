#include "client/src/reconnect.h"

enum {
    FIRST_TIMEOUT_MS = 10 * 1000,
    // This matches the default time for which a server keeps a dropped session.
    SESSION_TIMEOUT_MS = 30 * 1000,
    // Pongs come every second, so this much silence means that the connection has dropped. A client
    // that knows other nodes waits less.
    RECONNECT_MS = 5000,
    CLUSTER_RECONNECT_MS = 3000,
    // Each node of a cluster has this long to send `welcome`.
    CLUSTER_TRY_MS = 1500,
    // The pause after an attempt that has failed.
    RETRY_MS = 250,
};

static bool is_in_cluster(const struct reconnector *reconnector)
{
    return replica_nodes(reconnector->replica)->list.count > 1;
}

static int64_t timeout_ms_of(const struct reconnector *reconnector)
{
    if (reconnector->cluster_timeout_ms != 0 && is_in_cluster(reconnector)) {
        return reconnector->cluster_timeout_ms;
    }
    if (reconnector->timeout_ms != 0) {
        return reconnector->timeout_ms;
    }
    return replica_can_resume(reconnector->replica) ? SESSION_TIMEOUT_MS : FIRST_TIMEOUT_MS;
}

bool reconnector_start(struct reconnector *reconnector, const char *address, struct error *error)
{
    if (!client_connection_parse_address(address, &reconnector->current.host,
                                         &reconnector->current.port, error)) {
        return error_prefix(error, "%s", address);
    }
    struct known_node *node = known_nodes_add(replica_nodes(reconnector->replica),
                                              reconnector->current.host, reconnector->current.port);
    int64_t longest_ms =
        max_i64(reconnector->timeout_ms ? reconnector->timeout_ms : SESSION_TIMEOUT_MS,
                reconnector->cluster_timeout_ms);
    return client_connection_resolve(node->host, &node->ip, error) &&
           client_connection_check_destination(reconnector->connection, node->ip, error) &&
           client_connection_open(reconnector->connection, (ENetAddress){node->ip, node->port},
                                  (int32_t)longest_ms, error);
}

void reconnector_finish(struct reconnector *reconnector)
{
    free(reconnector->current.host);
    free(reconnector->previous.host);
}

void reconnector_note_activity(struct reconnector *reconnector)
{
    // Packets from a node that has not accepted the session do not put off the timeout.
    if (replica_is_welcomed(reconnector->replica)) {
        reconnector->silence_us = 0;
        reconnector->attempt_start_us = 0;
    }
}

static struct known_node *node_at(const struct reconnector *reconnector,
                                  struct reconnector_address address)
{
    return known_nodes_add(replica_nodes(reconnector->replica), address.host, address.port);
}

static bool connect_to(struct reconnector *reconnector, struct known_node *node,
                       struct error *error)
{
    free(reconnector->current.host);
    reconnector->current = (struct reconnector_address){memory_copy_text(node->host), node->port};
    reconnector->attempt_start_us = reconnector->silence_us;
    known_nodes_note_try(replica_nodes(reconnector->replica), node);
    struct error ignored;
    reconnector->attempt_failed =
        (node->ip == 0 && !client_connection_resolve(node->host, &node->ip, &ignored)) ||
        !client_connection_check_destination(reconnector->connection, node->ip, &ignored);
    if (reconnector->attempt_failed) {
        client_connection_reset(reconnector->connection);
        return true;
    }
    return client_connection_reopen(reconnector->connection, (ENetAddress){node->ip, node->port},
                                    error);
}

static bool follow_handoff(struct reconnector *reconnector, struct error *error)
{
    client_connection_disconnect(reconnector->connection, PROTO_DISCONNECT_MOVING);
    free(reconnector->previous.host);
    reconnector->previous = reconnector->current;
    reconnector->current.host = NULL;
    return connect_to(reconnector, replica_follow_handoff(reconnector->replica), error);
}

// Connects to the node where the session is likeliest to continue.
static bool connect_elsewhere(struct reconnector *reconnector, struct error *error)
{
    struct replica *replica = reconnector->replica;
    if (replica_handoff_state(replica) == REPLICA_HANDOFF_DRAINING) {
        return follow_handoff(reconnector, error);
    }
    if (replica_handoff_state(replica) == REPLICA_HANDOFF_CONNECTING) {
        replica_abort_handoff(replica);
        return connect_to(reconnector, node_at(reconnector, reconnector->previous), error);
    }
    if (replica_is_welcomed(replica)) {
        known_nodes_note_try(replica_nodes(replica), node_at(reconnector, reconnector->current));
    }
    replica_reconnect(replica);
    return connect_to(reconnector, known_nodes_next(replica_nodes(replica)), error);
}

static bool fail_for_silence(const struct reconnector *reconnector, struct error *error)
{
    const char *refusal = replica_close_reason(reconnector->replica);
    double timeout_s = (double)timeout_ms_of(reconnector) / 1e3;
    if (replica_may_try_elsewhere(reconnector->replica)) {
        return error_set(error, "no server took the session back in %.10g s: %s", timeout_s,
                         refusal);
    }
    bool was_there = reconnector->connection->connected || replica_can_resume(reconnector->replica);
    return error_set(error, "%s for %.10g s",
                     was_there ? "the server has been silent" : "no server answered", timeout_s);
}

static bool fail_for_loss(const struct reconnector *reconnector, struct error *error)
{
    // ENet reports its own timeout in the same way as a disconnect by the server.
    bool was_silent = reconnector->silence_us / US_PER_MS > timeout_ms_of(reconnector) * 9 / 10;
    if (was_silent || !reconnector->connection->connected) {
        return fail_for_silence(reconnector, error);
    }
    const char *cause = replica_close_reason(reconnector->replica);
    return error_set(error, "the server closed the connection%s%s", *cause ? ": " : "", cause);
}

static bool is_recoverable(const struct reconnector *reconnector, enum connection_event event)
{
    const struct replica *replica = reconnector->replica;
    // A node that is stopping may close a connection before it has read the `hello`.
    bool closed_unasked =
        event == CONNECTION_LOST && !replica_is_welcomed(replica) && is_in_cluster(reconnector);
    return replica_may_try_elsewhere(replica) ||
           replica_handoff_state(replica) == REPLICA_HANDOFF_CONNECTING ||
           (event == CONNECTION_LOST &&
            replica_handoff_state(replica) == REPLICA_HANDOFF_DRAINING) ||
           (replica_can_resume(replica) && (event == CONNECTION_TOO_SLOW || closed_unasked));
}

bool reconnector_handle_failure(struct reconnector *reconnector, enum connection_event event,
                                struct error *error)
{
    if (!is_recoverable(reconnector, event)) {
        if (event == CONNECTION_TOO_SLOW) {
            return error_set(error, "the server dropped it for reading too slowly");
        }
        return event == CONNECTION_LOST && fail_for_loss(reconnector, error);
    }
    if (replica_is_welcomed(reconnector->replica)) {
        return connect_elsewhere(reconnector, error);
    }
    // An ordinary disconnect ends any session that the node has begun, which nobody wants.
    client_connection_disconnect(reconnector->connection, 0);
    reconnector->attempt_failed = true;
    return true;
}

static int64_t retry_after_ms(const struct reconnector *reconnector)
{
    if (reconnector->attempt_failed) {
        return replica_handoff_state(reconnector->replica) == REPLICA_HANDOFF_CONNECTING ? 0
                                                                                         : RETRY_MS;
    }
    int64_t cluster_ms =
        replica_is_welcomed(reconnector->replica) ? CLUSTER_RECONNECT_MS : CLUSTER_TRY_MS;
    return min_i64(timeout_ms_of(reconnector) / 2,
                   is_in_cluster(reconnector) ? cluster_ms : RECONNECT_MS);
}

bool reconnector_update(struct reconnector *reconnector, struct error *error)
{
    if (reconnector->silence_us / US_PER_MS >= timeout_ms_of(reconnector)) {
        return fail_for_silence(reconnector, error);
    }
    int64_t waited_ms = (reconnector->silence_us - reconnector->attempt_start_us) / US_PER_MS;
    bool is_due =
        replica_handoff_is_due(reconnector->replica) ||
        (replica_can_resume(reconnector->replica) && waited_ms >= retry_after_ms(reconnector));
    return !is_due || connect_elsewhere(reconnector, error);
}
