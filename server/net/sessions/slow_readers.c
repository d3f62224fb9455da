// Bounds the memory that waits for clients which read too slowly, over any transport.
#include "net/ops/log.h"
#include "net/sessions/state.h"

static size_t backlog_of(const struct gateway_connection *connection)
{
    const struct transport *transport = &connection->transport;
    return connection->is_open && transport->backlog_bytes
               ? transport->backlog_bytes(transport->context)
               : 0;
}

static bool is_host(const struct gateway *gateway, const struct gateway_connection *connection)
{
    return connection->has_session && session_is_host(&gateway->sessions.items[connection->peer]);
}

static void drop(struct gateway *gateway, uint32_t id, int64_t now_ms)
{
    const struct gateway_connection *connection = &gateway->connections.items[id];
    struct transport transport = connection->transport;
    log_write(LOG_WARN, "%s is dropped: it reads too slowly, and %zu KiB wait for it",
              gateway_connection_name(gateway, id).text, backlog_of(connection) / 1024);
    gateway_drop(gateway, id, now_ms);
    transport.abort(transport.context);
}

// Also records when, and at what size, the connection fell behind.
static bool is_within_limits(const struct gateway *gateway, struct gateway_connection *connection,
                             size_t bytes, int64_t now_ms)
{
    if (bytes <= GATEWAY_BACKLOG_BYTES) {
        connection->caught_up_ms = now_ms;
        connection->fell_behind_bytes = 0;
        return true;
    }
    if (connection->fell_behind_bytes == 0) {
        connection->fell_behind_bytes = bytes;
    }
    size_t growth = is_host(gateway, connection) ? GATEWAY_HOST_BACKLOG_GROWTH_BYTES
                                                 : GATEWAY_BACKLOG_GROWTH_BYTES;
    return bytes <= connection->fell_behind_bytes + growth &&
           now_ms - connection->caught_up_ms <= GATEWAY_BACKLOG_MS;
}

// Returns how much of the connection's backlog counts towards GATEWAY_TOTAL_BACKLOG_BYTES.
static size_t share_of(const struct gateway *gateway, const struct gateway_connection *connection,
                       size_t bytes)
{
    return bytes > GATEWAY_LARGE_BACKLOG_BYTES && !is_host(gateway, connection) ? bytes : 0;
}

static void drop_largest(struct gateway *gateway, int64_t now_ms)
{
    uint32_t largest = 0;
    size_t largest_bytes = 0;
    for (uint32_t id = 0; id < gateway->connections.count; id++) {
        const struct gateway_connection *connection = &gateway->connections.items[id];
        size_t bytes = share_of(gateway, connection, backlog_of(connection));
        if (bytes > largest_bytes) {
            largest = id;
            largest_bytes = bytes;
        }
    }
    drop(gateway, largest, now_ms);
}

static size_t sum_shares(const struct gateway *gateway)
{
    size_t total = 0;
    for (size_t i = 0; i < gateway->connections.count; i++) {
        total += share_of(gateway, &gateway->connections.items[i],
                          backlog_of(&gateway->connections.items[i]));
    }
    return total;
}

void slow_readers_drop(struct gateway *gateway, int64_t now_ms)
{
    for (uint32_t id = 0; id < gateway->connections.count; id++) {
        struct gateway_connection *connection = &gateway->connections.items[id];
        if (connection->is_open &&
            !is_within_limits(gateway, connection, backlog_of(connection), now_ms)) {
            drop(gateway, id, now_ms);
        }
    }
    while (sum_shares(gateway) > GATEWAY_TOTAL_BACKLOG_BYTES) {
        drop_largest(gateway, now_ms);
    }
}
