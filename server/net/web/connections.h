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

struct connections_options {
    // IPv4, in dotted form.
    const char *address;
    // 0 picks a free one.
    uint16_t port;
    size_t limit;
    // A connection with a session is never closed to make room.
    bool (*has_session)(struct lws *connection);
};

struct connections;

// Listens, and accepts nothing yet. Returns NULL on an error.
struct connections *connections_create(struct connections_options options, struct error *error);
// Hands each new connection to `host` from now on.
void connections_start(struct connections *connections, uv_loop_t *loop, struct lws_vhost *host);
// After connections_start, call this and let the loop run before connections_destroy.
void connections_stop(struct connections *connections);
void connections_destroy(struct connections *connections);

uint16_t connections_port(const struct connections *connections);

// libwebsockets is about to free the connection.
void connections_forget(struct connections *connections, const struct lws *connection);

// Cuts a connection off, which libwebsockets then notices and cleans up in its own turn.
void connection_abort(struct lws *connection);
