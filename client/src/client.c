// The connection's life: opening it, driving it each frame, and closing it with a cause.
#include "client/monotonic.h"
#include "client/src/handle.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10 * 1000,
    DEFAULT_DELAY_MS = 100,
    // Bounds the work of one poll, however fast datagrams come.
    SERVICE_ROUND_LIMIT = 16,
    // A longer gap between polls is the caller's pause, and is not held against the server.
    POLL_GAP_LIMIT_US = 250 * US_PER_MS,
};

bool sized_struct_read(void *known, size_t known_size, const void *given, struct error *error)
{
    memset(known, 0, known_size);
    size_t given_size = given ? *(const size_t *)given : 0;
    if (given_size < sizeof given_size) {
        return error_set(error, "pass a struct whose `size` is its sizeof");
    }
    for (size_t i = known_size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            return error_set(error, "the struct sets a field that this library is too old for");
        }
    }
    memcpy(known, given, given_size < known_size ? given_size : known_size);
    return true;
}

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
        .silent = known.silent != 0,
        .delay_ms = known.delay_ms == 0 ? DEFAULT_DELAY_MS : (int32_t)max_i64(known.delay_ms, 0),
    });
    client->address = ok ? memory_copy_text(known.address) : NULL;
    client->timeout_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_TIMEOUT_MS;
    client->polled_us = monotonic_us();
    if (!ok || !link_open(&client->link, known.address, client->timeout_ms, &client->error)) {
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

static bool fail_for_silence(struct wend_client *client)
{
    return error_set(&client->error, "%s for %.10g s",
                     client->link.connected ? "the server has been silent" : "no server answered",
                     client->timeout_ms / 1e3);
}

static bool fail_for_loss(struct wend_client *client)
{
    // ENet's own timeout looks just like a farewell.
    bool was_silent = client->silence_us / US_PER_MS > client->timeout_ms * (int64_t)9 / 10;
    if (was_silent || !client->link.connected) {
        return fail_for_silence(client);
    }
    const char *cause = replica_last_words(client->replica);
    return error_set(&client->error, "the server closed the connection%s%s", *cause ? ": " : "",
                     cause);
}

static bool take_news(struct wend_client *client)
{
    struct bytes packet;
    enum link_news news;
    while ((news = link_next(&client->link, &packet)) == LINK_PACKET) {
        client->silence_us = 0;
        // Timed after the read: an earlier time would make a pong seem both quick and ahead.
        if (!replica_receive(client->replica, packet, monotonic_us(), &client->error)) {
            return false;
        }
    }
    return news != LINK_LOST || fail_for_loss(client);
}

static bool receive(struct wend_client *client)
{
    bool more = true;
    for (int round = 0; more && round < SERVICE_ROUND_LIMIT; round++) {
        uint64_t before = client->link.bytes_received;
        more = link_service(&client->link);
        if (client->link.bytes_received > before && replica_is_welcomed(client->replica)) {
            // A large packet may take long to come whole.
            client->silence_us = 0;
        }
        if (!take_news(client)) {
            return false;
        }
    }
    return client->silence_us / US_PER_MS < client->timeout_ms || fail_for_silence(client);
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
