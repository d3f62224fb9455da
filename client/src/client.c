// The connection's life: opening it, driving it each frame, and closing it with a cause.
#include "client/monotonic.h"
#include "client/src/handle.h"

#include <string.h>

enum {
    FIRST_TIMEOUT_MS = 10 * 1000,
    // As long as a server holds a session, unless it is told otherwise.
    SESSION_TIMEOUT_MS = 30 * 1000,
    // Pongs come every second, so this much silence is a drop.
    REDIAL_MS = 5000,
    TOKEN_LIMIT_BYTES = 8192,
    DEFAULT_DELAY_MS = 100,
    // Bounds the work of one poll, however fast datagrams come.
    SERVICE_ROUND_LIMIT = 16,
    // A longer gap between polls is the caller's pause, and is not held against the server.
    POLL_GAP_LIMIT_US = 250 * US_PER_MS,
};

// The cause is in `client->error`.
static void close_client(struct wend_client *client)
{
    if (client->address) {
        error_prefix(&client->error, "%s", client->address);
    }
    link_close(&client->link);
    client->closed = true;
}

static bool check_options(const struct wend_client_options *options, struct error *error)
{
    if (!options->address) {
        return error_set(error, "the options have no address");
    }
    if ((unsigned)options->role > WEND_ROLE_HOST) {
        return error_set(error, "there is no role %d", (int)options->role);
    }
    if (options->token && strlen(options->token) > TOKEN_LIMIT_BYTES) {
        return error_set(error, "a token may have %d bytes", TOKEN_LIMIT_BYTES);
    }
    return options->timeout_ms >= 0 || error_set(error, "the timeout is negative");
}

struct wend_client *wend_client_create(const struct wend_client_options *options)
{
    struct wend_client *client = memory_alloc(1, sizeof *client);
    struct wend_client_options known;
    bool ok = sized_struct_read(&known, sizeof known, options, &client->error) &&
              check_options(&known, &client->error);
    client->replica = replica_create((struct replica_options){
        .role = (enum role)known.role,
        .silent = known.silent,
        .delay_ms = known.delay_ms == 0 ? DEFAULT_DELAY_MS : (int32_t)max_i64(known.delay_ms, 0),
        .token = known.token,
    });
    client->address = ok ? memory_copy_text(known.address) : NULL;
    client->timeout_ms = known.timeout_ms;
    client->polled_us = monotonic_us();
    int32_t longest_ms = known.timeout_ms ? known.timeout_ms : SESSION_TIMEOUT_MS;
    if (!ok ||
        !link_open(&client->link, known.address, known.server_key, longest_ms, &client->error)) {
        close_client(client);
    }
    return client;
}

void wend_client_destroy(struct wend_client *client)
{
    if (client) {
        link_close(&client->link);
        replica_destroy(client->replica);
        ARRAY_FREE(client->event_exhibit.points);
        ARRAY_FREE(client->query_exhibit.points);
        free(client->address);
        free(client);
    }
}

static int64_t timeout_ms_of(const struct wend_client *client)
{
    if (client->timeout_ms != 0) {
        return client->timeout_ms;
    }
    return replica_can_resume(client->replica) ? SESSION_TIMEOUT_MS : FIRST_TIMEOUT_MS;
}

static bool fail_for_silence(struct wend_client *client)
{
    bool was_there = client->link.connected || replica_can_resume(client->replica);
    return error_set(&client->error, "%s for %.10g s",
                     was_there ? "the server has been silent" : "no server answered",
                     (double)timeout_ms_of(client) / 1e3);
}

static bool fail_for_loss(struct wend_client *client)
{
    // ENet's own timeout looks just like a farewell.
    bool was_silent = client->silence_us / US_PER_MS > timeout_ms_of(client) * 9 / 10;
    if (was_silent || !client->link.connected) {
        return fail_for_silence(client);
    }
    const char *cause = replica_last_words(client->replica);
    return error_set(&client->error, "the server closed the connection%s%s", *cause ? ": " : "",
                     cause);
}

static bool redial(struct wend_client *client)
{
    // Commands that were given while there was no connection have not gone out, so they can wait.
    if (client->link.connected) {
        replica_reconnect(client->replica);
    }
    client->dialled_us = client->silence_us;
    return link_redial(&client->link, &client->error);
}

static void note_life(struct wend_client *client)
{
    client->silence_us = 0;
    client->dialled_us = 0;
}

static bool bear_silence(struct wend_client *client)
{
    int64_t timeout_ms = timeout_ms_of(client);
    if (client->silence_us / US_PER_MS >= timeout_ms) {
        return fail_for_silence(client);
    }
    int64_t waited_ms = (client->silence_us - client->dialled_us) / US_PER_MS;
    return !replica_can_resume(client->replica) || waited_ms < min_i64(timeout_ms / 2, REDIAL_MS) ||
           redial(client);
}

static bool take_news(struct wend_client *client)
{
    struct bytes packet;
    enum link_news news;
    while ((news = link_next(&client->link, &packet, &client->error)) == LINK_PACKET) {
        note_life(client);
        // Timed after the read: an earlier time would make a pong seem both quick and ahead.
        if (!replica_receive(client->replica, packet, monotonic_us(), &client->error)) {
            return false;
        }
    }
    if (news == LINK_BEHIND) {
        return replica_can_resume(client->replica)
                   ? redial(client)
                   : error_set(&client->error, "the server dropped it for reading too slowly");
    }
    return news == LINK_NOTHING || (news == LINK_LOST && fail_for_loss(client));
}

static bool receive(struct wend_client *client)
{
    bool more = true;
    for (int round = 0; more && round < SERVICE_ROUND_LIMIT; round++) {
        uint64_t before = client->link.bytes_received;
        more = link_service(&client->link);
        if (client->link.bytes_received > before && replica_is_welcomed(client->replica)) {
            // A large packet may take long to come whole.
            note_life(client);
        }
        if (!take_news(client)) {
            return false;
        }
    }
    return bear_silence(client);
}

static bool send_queued(struct wend_client *client)
{
    if (!client->link.connected) {
        return true;
    }
    struct bytes packet;
    bool any = false;
    while (replica_next_packet(client->replica, &packet)) {
        if (!link_send(&client->link, packet)) {
            return error_set(&client->error, "cannot send");
        }
        any = true;
    }
    if (any) {
        link_flush(&client->link);
    }
    return true;
}

static bool exchange(struct wend_client *client)
{
    int64_t local_us = monotonic_us();
    client->silence_us += min_i64(local_us - client->polled_us, POLL_GAP_LIMIT_US);
    client->polled_us = local_us;
    if (!receive(client)) {
        return false;
    }
    // A ping that waited for the handshake would count that wait in its round trip.
    if (client->link.connected) {
        replica_update(client->replica, monotonic_us());
    } else {
        replica_idle(client->replica, monotonic_us());
    }
    return send_queued(client);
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
        link_wait(&client->link, (int32_t)min_i64(timeout_ms, POLL_GAP_LIMIT_US / US_PER_MS));
    } else {
        close_client(client);
    }
}

int wend_client_socket(const struct wend_client *client)
{
    return client->link.host ? (int)client->link.host->socket : -1;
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
    return client->link.bytes_received;
}
