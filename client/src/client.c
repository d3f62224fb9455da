// Creates the public client, polls it each frame, and closes it with a cause.
#include "client/monotonic.h"
#include "client/src/handle.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_DELAY_MS = 100,
    // This bounds the work of one poll, however fast datagrams come.
    SERVICE_ROUND_LIMIT = 16,
    // A longer gap between polls is the caller's pause, and does not count as the server's silence.
    POLL_GAP_LIMIT_US = 250 * US_PER_MS,
};

// The caller has put the cause in `client->error`.
static void close_client(struct wend_client *client)
{
    struct reconnector_address current = client->reconnector.current;
    if (current.host) {
        error_prefix(&client->error, "%s:%u", current.host, current.port);
    }
    client_connection_close(&client->connection);
    client->closed = true;
}

static bool check_options(const struct wend_client_options *options, struct error *error)
{
    if (!options->address || !*options->address) {
        return error_set(error, "the options have no address");
    }
    if ((unsigned)options->role > WEND_ROLE_HOST) {
        return error_set(error, "there is no role %d", (int)options->role);
    }
    if (options->token && strlen(options->token) > TOKEN_LIMIT_BYTES) {
        return error_set(error, "a token may have %d bytes", TOKEN_LIMIT_BYTES);
    }
    if (options->flags & ~(uint64_t)(WEND_CLIENT_ALLOW_CLEARTEXT | WEND_CLIENT_NO_PREDICTION)) {
        return error_set(error, "flags has a bit that this library does not know");
    }
    if (options->timeout_ms < 0) {
        return error_set(error, "timeout_ms is negative");
    }
    return options->cluster_timeout_ms >= 0 || error_set(error, "cluster_timeout_ms is negative");
}

// A token that was read from a file may have white space round it. The caller frees the copy.
static char *copy_trimmed(const char *token)
{
    static const char SPACE[] = " \t\r\n\v\f";
    char *copy = memory_copy_text(token + strspn(token, SPACE));
    for (size_t length = strlen(copy); length > 0 && strchr(SPACE, copy[length - 1]); length--) {
        copy[length - 1] = '\0';
    }
    return copy;
}

struct wend_client *wend_client_create(const struct wend_client_options *options)
{
    struct wend_client *client = memory_alloc(1, sizeof *client);
    struct wend_client_options known;
    bool ok = sized_struct_read(&known, sizeof known, options, &client->error);
    char *token = ok && known.token ? copy_trimmed(known.token) : NULL;
    known.token = token;
    ok = ok && check_options(&known, &client->error) &&
         client_connection_protect(&client->connection, known.token, known.server_key,
                                   known.flags & WEND_CLIENT_ALLOW_CLEARTEXT, &client->error);
    bool predicts = !(known.flags & WEND_CLIENT_NO_PREDICTION);
    client->connection.sends_twice = predicts && known.role == WEND_ROLE_PLAYER;
    client->replica = replica_create((struct replica_options){
        .role = (enum role)known.role,
        .silent = known.silent,
        .delay_ms = known.delay_ms == 0 ? DEFAULT_DELAY_MS : (int32_t)max_i64(known.delay_ms, 0),
        .token = known.token,
        .predicts = predicts,
    });
    free(token);
    client->reconnector = (struct reconnector){
        .replica = client->replica,
        .connection = &client->connection,
        .timeout_ms = known.timeout_ms,
        .cluster_timeout_ms = known.cluster_timeout_ms,
    };
    client->polled_us = monotonic_us();
    if (!ok || !reconnector_start(&client->reconnector, known.address, &client->error)) {
        close_client(client);
    }
    return client;
}

void wend_client_destroy(struct wend_client *client)
{
    if (client) {
        client_connection_close(&client->connection);
        replica_destroy(client->replica);
        ARRAY_FREE(client->event_storage.points);
        ARRAY_FREE(client->query_storage.points);
        reconnector_finish(&client->reconnector);
        free(client);
    }
}

static bool read_events(struct wend_client *client)
{
    struct bytes packet;
    struct error error;
    enum connection_event event;
    while ((event = client_connection_next_event(&client->connection, &packet, &error)) ==
           CONNECTION_PACKET) {
        // The time is taken after the read, because an earlier one would make a pong seem both
        // quick and ahead.
        if (!replica_receive(client->replica, packet, monotonic_us(), &error)) {
            event = CONNECTION_BROKEN;
            break;
        }
        reconnector_note_activity(&client->reconnector);
    }
    if (event == CONNECTION_NOTHING ||
        reconnector_handle_failure(&client->reconnector, event, &error)) {
        return true;
    }
    client->error = error;
    return false;
}

static bool receive(struct wend_client *client)
{
    bool more = true;
    for (int round = 0; more && round < SERVICE_ROUND_LIMIT; round++) {
        uint64_t before = client->connection.bytes_received;
        more = client_connection_service(&client->connection);
        if (client->connection.bytes_received > before) {
            // Any datagram counts as activity, because a large packet may take long to arrive
            // whole.
            reconnector_note_activity(&client->reconnector);
        }
        if (!read_events(client)) {
            return false;
        }
    }
    return true;
}

static bool send_queued(struct wend_client *client)
{
    if (!client->connection.connected) {
        return true;
    }
    struct bytes packet;
    bool any = false;
    while (replica_next_packet(client->replica, &packet)) {
        if (!client_connection_send(&client->connection, packet)) {
            return error_set(&client->error, "cannot send");
        }
        any = true;
    }
    if (any) {
        client_connection_flush(&client->connection);
    }
    return true;
}

static bool exchange(struct wend_client *client)
{
    int64_t local_us = monotonic_us();
    client->reconnector.silence_us += min_i64(local_us - client->polled_us, POLL_GAP_LIMIT_US);
    client->polled_us = local_us;
    if (!receive(client)) {
        return false;
    }
    // A ping that waited for the handshake would count that wait in its round trip.
    if (client->connection.connected) {
        replica_update(client->replica, monotonic_us());
    } else {
        replica_idle(client->replica, monotonic_us());
    }
    return send_queued(client) && reconnector_update(&client->reconnector, &client->error);
}

enum wend_state wend_client_poll(struct wend_client *client)
{
    if (!client->closed && !exchange(client)) {
        close_client(client);
    }
    if (client->closed) {
        return WEND_STATE_CLOSED;
    }
    return replica_is_ready(client->replica) ? WEND_STATE_READY : WEND_STATE_CONNECTING;
}

void wend_client_wait(struct wend_client *client, int32_t timeout_ms)
{
    if (client->closed) {
        return;
    }
    if (send_queued(client)) {
        client_connection_wait(&client->connection,
                               (int32_t)min_i64(timeout_ms, POLL_GAP_LIMIT_US / US_PER_MS));
    } else {
        close_client(client);
    }
}

int wend_client_socket(const struct wend_client *client)
{
    return client->connection.host ? (int)client->connection.host->socket : -1;
}

bool wend_client_in_handoff(const struct wend_client *client)
{
    return !client->closed && replica_handoff_state(client->replica) != REPLICA_HANDOFF_NONE;
}

const char *wend_client_error(const struct wend_client *client)
{
    return client->error.text;
}

int64_t wend_client_time_ms(const struct wend_client *client)
{
    return replica_time_ms(client->replica);
}

double wend_client_round_trip_ms(const struct wend_client *client)
{
    return (double)replica_round_trip_us(client->replica) / US_PER_MS;
}

uint64_t wend_client_bytes_received(const struct wend_client *client)
{
    return client->connection.bytes_received;
}
