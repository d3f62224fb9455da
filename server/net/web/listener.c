#include "net/web/listener.h"

#include "net/ops/log.h"
#include "net/ops/port.h"
#include "proto/address.h"
#include "shared/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    // Each turn of the loop accepts at most this many, so that a flood cannot delay a tick.
    ACCEPTS_PER_TURN = 8,
    // While the process has no descriptor left, the socket is left alone for this long at a time.
    PAUSE_MS = 100,
    // Addresses are hashed to this many bits to be counted.
    ADDRESS_BUCKET_BITS = 12,
};

struct listener_entry {
    struct lws *connection;
    uint32_t address;
    bool is_aborted;
};

struct http_listener {
    struct http_listener_options options;
    int socket;
    uv_poll_t readable;
    uv_timer_t pause;
    struct lws_vhost *host;
    // The open connections, oldest first.
    ARRAY(struct listener_entry) entries;
    size_t aborted_count;
    // The log has been told that the port is full, and it has not emptied much since.
    bool is_full;
};

struct http_listener *http_listener_create(struct http_listener_options options,
                                           struct error *error)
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
    struct http_listener *listener = memory_alloc(1, sizeof *listener);
    listener->options = options;
    listener->socket = socket;
    return listener;
}

void http_listener_destroy(struct http_listener *listener)
{
    close(listener->socket);
    ARRAY_FREE(listener->entries);
    free(listener);
}

uint16_t http_listener_port(const struct http_listener *listener)
{
    struct sockaddr_in own = {0};
    getsockname(listener->socket, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    return ntohs(own.sin_port);
}

void http_listener_abort(struct lws *connection)
{
    // With no time to linger, the kernel frees the unsent data too.
    struct linger linger = {.l_onoff = 1};
    setsockopt(lws_get_socket_fd(connection), SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
    shutdown(lws_get_socket_fd(connection), SHUT_RDWR);
}

void http_listener_remove(struct http_listener *listener, const struct lws *connection)
{
    struct listener_entry *entries = listener->entries.items;
    for (size_t i = 0; i < listener->entries.count; i++) {
        if (entries[i].connection == connection) {
            listener->aborted_count -= entries[i].is_aborted;
            memmove(entries + i, entries + i + 1,
                    (--listener->entries.count - i) * sizeof *entries);
            break;
        }
    }
    if (listener->entries.count < listener->options.limit / 2) {
        listener->is_full = false;
    }
}

static bool is_expendable(const struct http_listener *listener, const struct listener_entry *entry)
{
    return !entry->is_aborted && !listener->options.has_session(entry->connection);
}

static void make_room(struct http_listener *listener)
{
    uint32_t counts[1 << ADDRESS_BUCKET_BITS] = {0};
    struct listener_entry *victim = NULL;
    uint32_t most = 0;
    // Going from the newest, the last entry to raise the highest count is its address's oldest.
    for (size_t i = listener->entries.count; i-- > 0;) {
        struct listener_entry *entry = &listener->entries.items[i];
        uint32_t *count = &counts[address_bucket(entry->address, ADDRESS_BUCKET_BITS)];
        if (is_expendable(listener, entry) && ++*count >= most) {
            most = *count;
            victim = entry;
        }
    }
    if (victim) {
        victim->is_aborted = true;
        listener->aborted_count++;
        http_listener_abort(victim->connection);
    }
    if (!listener->is_full) {
        listener->is_full = true;
        log_write(
            LOG_WARN,
            "the HTTP port has %zu connections, so those with no session make room for new ones",
            listener->options.limit);
    }
}

static void adopt(struct http_listener *listener, int socket, uint32_t address)
{
    if (listener->entries.count - listener->aborted_count >= listener->options.limit) {
        make_room(listener);
    }
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    // This closes the socket if it fails.
    struct lws *connection = lws_adopt_socket_vhost(listener->host, socket);
    if (connection) {
        ARRAY_PUSH(listener->entries, (struct listener_entry){connection, .address = address});
    }
}

static void on_readable(uv_poll_t *handle, int status, int events);

static void resume(uv_timer_t *handle)
{
    struct http_listener *listener = handle->data;
    uv_poll_start(&listener->readable, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)events;
    struct http_listener *listener = handle->data;
    bool is_stuck = status < 0;
    for (int i = 0; i < ACCEPTS_PER_TURN && !is_stuck; i++) {
        struct sockaddr_in peer = {0};
        int socket = accept(listener->socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
        if (socket < 0) {
            is_stuck = errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
            break;
        }
        adopt(listener, socket, ntohl(peer.sin_addr.s_addr));
    }
    if (is_stuck) {
        uv_poll_stop(handle);
        uv_timer_start(&listener->pause, resume, PAUSE_MS, 0);
    }
}

void http_listener_start(struct http_listener *listener, uv_loop_t *loop, struct lws_vhost *host)
{
    listener->host = host;
    uv_poll_init_socket(loop, &listener->readable, listener->socket);
    uv_timer_init(loop, &listener->pause);
    listener->readable.data = listener;
    listener->pause.data = listener;
    resume(&listener->pause);
}

void http_listener_stop(struct http_listener *listener)
{
    uv_close((uv_handle_t *)&listener->readable, NULL);
    uv_close((uv_handle_t *)&listener->pause, NULL);
}
