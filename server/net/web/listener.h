// The HTTP port's listening socket, and the connections that it has accepted.
//
// libwebsockets stops accepting when its table is full, so idle connections could shut everyone
// out. This listener always accepts. When it is full, it closes a connection that has no session:
// the oldest one from the address that has the most of them.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <uv.h>

struct lws;
struct lws_vhost;

struct http_listener_options {
    // The IPv4 address to listen on, in dotted form.
    const char *address;
    // 0 picks a free one.
    uint16_t port;
    size_t limit;
    // A connection with a session is never closed to make room.
    bool (*has_session)(struct lws *connection);
};

struct http_listener;

// Listens, and accepts nothing yet. Returns NULL on an error.
struct http_listener *http_listener_create(struct http_listener_options options,
                                           struct error *error);
// Hands each new connection to `host` from now on.
void http_listener_start(struct http_listener *listener, uv_loop_t *loop, struct lws_vhost *host);
// After http_listener_start, call this and let the loop run before http_listener_destroy.
void http_listener_stop(struct http_listener *listener);
void http_listener_destroy(struct http_listener *listener);

uint16_t http_listener_port(const struct http_listener *listener);

// Call this when libwebsockets is about to free the connection.
void http_listener_remove(struct http_listener *listener, const struct lws *connection);

// Cuts a connection off, which libwebsockets then notices and cleans up in its own turn.
void http_listener_abort(struct lws *connection);
