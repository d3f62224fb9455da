#include "net/web/connections.h"

#include "net/log.h"
#include "net/port.h"
#include "proto/address.h"
#include "shared/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    // A flood of connects gets this many in each turn of the loop.
    ACCEPTS_PER_TURN = 8,
    // While the process has no descriptor left, the socket is left alone for this long at a time.
    PAUSE_MS = 100,
    // Addresses are counted in this many buckets.
    ADDRESS_BUCKET_BITS = 12,
};

struct entry {
    struct lws *connection;
    uint32_t address;
    bool is_aborted;
};

struct connections {
    struct connections_options options;
    int socket;
    uv_poll_t readable;
    uv_timer_t pause;
    struct lws_vhost *host;
    // Oldest first.
    ARRAY(struct entry) entries;
    size_t aborted_count;
    // The log has been told that the port is full, and it has not emptied much since.
    bool is_full;
};

struct connections *connections_create(struct connections_options options, struct error *error)
{
    int socket = port_bind(options.address, options.port, SOCK_STREAM, error);
    if (socket < 0) {
        return NULL;
    }
    if (listen(socket, SOMAXCONN) != 0) {
        error_set(error, "cannot listen on %s:%u (TCP): %s", options.address, options.port,
                  strerror(errno));
        close(socket);
        return NULL;
    }
    struct connections *connections = memory_alloc(1, sizeof *connections);
    connections->options = options;
    connections->socket = socket;
    return connections;
}

void connections_destroy(struct connections *connections)
{
    close(connections->socket);
    ARRAY_FREE(connections->entries);
    free(connections);
}

uint16_t connections_port(const struct connections *connections)
{
    struct sockaddr_in own = {0};
    getsockname(connections->socket, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    return ntohs(own.sin_port);
}

void connection_abort(struct lws *connection)
{
    // With no time to linger, the kernel frees the unsent data too.
    struct linger linger = {.l_onoff = 1};
    setsockopt(lws_get_socket_fd(connection), SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
    shutdown(lws_get_socket_fd(connection), SHUT_RDWR);
}

void connections_forget(struct connections *connections, const struct lws *connection)
{
    struct entry *entries = connections->entries.items;
    for (size_t i = 0; i < connections->entries.count; i++) {
        if (entries[i].connection == connection) {
            connections->aborted_count -= entries[i].is_aborted;
            memmove(entries + i, entries + i + 1,
                    (--connections->entries.count - i) * sizeof *entries);
            break;
        }
    }
    if (connections->entries.count < connections->options.limit / 2) {
        connections->is_full = false;
    }
}

static bool is_expendable(const struct connections *connections, const struct entry *entry)
{
    return !entry->is_aborted && !connections->options.has_session(entry->connection);
}

static void make_room(struct connections *connections)
{
    uint32_t counts[1 << ADDRESS_BUCKET_BITS] = {0};
    struct entry *victim = NULL;
    uint32_t most = 0;
    // Going from the newest, the last entry to raise the highest count is its address's oldest.
    for (size_t i = connections->entries.count; i-- > 0;) {
        struct entry *entry = &connections->entries.items[i];
        uint32_t *count = &counts[address_bucket(entry->address, ADDRESS_BUCKET_BITS)];
        if (is_expendable(connections, entry) && ++*count >= most) {
            most = *count;
            victim = entry;
        }
    }
    if (victim) {
        victim->is_aborted = true;
        connections->aborted_count++;
        connection_abort(victim->connection);
    }
    if (!connections->is_full) {
        connections->is_full = true;
        log_write(
            LOG_WARN,
            "the HTTP port has %zu connections, so those with no session make room for new ones",
            connections->options.limit);
    }
}

static void adopt(struct connections *connections, int socket, uint32_t address)
{
    if (connections->entries.count - connections->aborted_count >= connections->options.limit) {
        make_room(connections);
    }
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    // This closes the socket if it fails.
    struct lws *connection = lws_adopt_socket_vhost(connections->host, socket);
    if (connection) {
        ARRAY_PUSH(connections->entries, (struct entry){connection, .address = address});
    }
}

static void on_readable(uv_poll_t *handle, int status, int events);

static void resume(uv_timer_t *handle)
{
    struct connections *connections = handle->data;
    uv_poll_start(&connections->readable, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)events;
    struct connections *connections = handle->data;
    bool is_stuck = status < 0;
    for (int i = 0; i < ACCEPTS_PER_TURN && !is_stuck; i++) {
        struct sockaddr_in peer = {0};
        int socket =
            accept(connections->socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
        if (socket < 0) {
            is_stuck = errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
            break;
        }
        adopt(connections, socket, ntohl(peer.sin_addr.s_addr));
    }
    if (is_stuck) {
        uv_poll_stop(handle);
        uv_timer_start(&connections->pause, resume, PAUSE_MS, 0);
    }
}

void connections_start(struct connections *connections, uv_loop_t *loop, struct lws_vhost *host)
{
    connections->host = host;
    uv_poll_init_socket(loop, &connections->readable, connections->socket);
    uv_timer_init(loop, &connections->pause);
    connections->readable.data = connections;
    connections->pause.data = connections;
    resume(&connections->pause);
}

void connections_stop(struct connections *connections)
{
    uv_close((uv_handle_t *)&connections->readable, NULL);
    uv_close((uv_handle_t *)&connections->pause, NULL);
}
