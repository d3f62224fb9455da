// The HTTP port's listening socket, and the connections that it has accepted.
//
// libwebsockets stops accepting when its table is full, so idle connections could shut everyone
// out. Here the port always accepts. When it is full, it closes a connection that has no session:
// the oldest of the address that has the most.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <uv.h>

struct lws;
struct lws_vhost;

struct listener_options {
    // IPv4, in dotted form.
    const char *address;
    // 0 picks a free one.
    uint16_t port;
    size_t limit;
    // A connection with a session is never closed to make room.
    bool (*has_session)(struct lws *connection);
};

struct http_listener;

// Listens, and accepts nothing yet. Returns NULL on an error.
struct http_listener *listener_create(struct listener_options options, struct error *error);
// Hands each new connection to `host` from now on.
void listener_start(struct http_listener *listener, uv_loop_t *loop, struct lws_vhost *host);
// After listener_start, call this and let the loop run before listener_destroy.
void listener_stop(struct http_listener *listener);
void listener_destroy(struct http_listener *listener);

uint16_t listener_port(const struct http_listener *listener);

// libwebsockets is about to free the connection.
void listener_remove(struct http_listener *listener, const struct lws *connection);

// Cuts a connection off, which libwebsockets then notices and cleans up in its own turn.
void listener_abort(struct lws *connection);
