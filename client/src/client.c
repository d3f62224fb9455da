// The connection's life: opening it, driving it each frame, and closing it with a cause.
#include "client/monotonic.h"
#include "client/src/handle.h"

#include <string.h>

enum {
    DEFAULT_DELAY_MS = 100,
    // Bounds the work of one poll, however fast datagrams come.
    SERVICE_ROUND_LIMIT = 16,
    // A longer gap between polls is the caller's pause, and is not held against the server.
    POLL_GAP_LIMIT_US = 250 * US_PER_MS,
};

// The cause is in `client->error`.
static void close_client(struct wend_client *client)
{
    struct course_address here = client->course.here;
    if (here.host) {
        error_prefix(&client->error, "%s:%u", here.host, here.port);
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
    if (options->flags & ~(uint64_t)WEND_CLIENT_ALLOW_CLEARTEXT) {
        return error_set(error, "flags has a bit that this library does not know");
    }
    if (options->timeout_ms < 0) {
        return error_set(error, "timeout_ms is negative");
    }
    return options->cluster_timeout_ms >= 0 || error_set(error, "cluster_timeout_ms is negative");
}

struct wend_client *wend_client_create(const struct wend_client_options *options)
{
    struct wend_client *client = memory_alloc(1, sizeof *client);
    struct wend_client_options known;
    bool ok = sized_struct_read(&known, sizeof known, options, &client->error) &&
              check_options(&known, &client->error) &&
              link_protect(&client->link, known.token, known.server_key,
                           known.flags & WEND_CLIENT_ALLOW_CLEARTEXT, &client->error);
    client->replica = replica_create((struct replica_options){
        .role = (enum role)known.role,
        .silent = known.silent,
        .delay_ms = known.delay_ms == 0 ? DEFAULT_DELAY_MS : (int32_t)max_i64(known.delay_ms, 0),
        .token = known.token,
    });
    client->course = (struct course){
        .replica = client->replica,
        .link = &client->link,
        .timeout_ms = known.timeout_ms,
        .cluster_timeout_ms = known.cluster_timeout_ms,
    };
    client->polled_us = monotonic_us();
    if (!ok || !course_start(&client->course, known.address, &client->error)) {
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
        course_finish(&client->course);
        free(client);
    }
}

static bool take_news(struct wend_client *client)
{
    struct bytes packet;
    struct error error;
    enum link_news news;
    while ((news = link_next(&client->link, &packet, &error)) == LINK_PACKET) {
        // Timed after the read: an earlier time would make a pong seem both quick and ahead.
        if (!replica_receive(client->replica, packet, monotonic_us(), &error)) {
            news = LINK_BROKEN;
            break;
        }
        course_note_life(&client->course);
    }
    if (news == LINK_NOTHING || course_take_fault(&client->course, news, &error)) {
        return true;
    }
    client->error = error;
    return false;
}

static bool receive(struct wend_client *client)
{
    bool more = true;
    for (int round = 0; more && round < SERVICE_ROUND_LIMIT; round++) {
        uint64_t before = client->link.bytes_received;
        more = link_service(&client->link);
        if (client->link.bytes_received > before) {
            // A large packet may take long to come whole.
            course_note_life(&client->course);
        }
        if (!take_news(client)) {
            return false;
        }
    }
    return true;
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
    client->course.silence_us += min_i64(local_us - client->polled_us, POLL_GAP_LIMIT_US);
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
    return send_queued(client) && course_steer(&client->course, &client->error);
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

bool wend_client_in_handoff(const struct wend_client *client)
{
    return !client->closed && replica_stage(client->replica) != REPLICA_SETTLED;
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
