// The HTTP port, served by libwebsockets on the server's own loop. It has a table of routes, and
// the WebSocket transport at /ws. Every request is first checked against the allowlist.
#pragma once

#include "net/sessions/gateway.h"
#include "net/web/allowlist.h"
#include "net/web/exchange.h"

#include <uv.h>

// Who may use a route. This applies only on a port that has a gateway.
enum http_right {
    HTTP_FOR_ANYONE,
    // Any client that the gateway's policy would admit.
    HTTP_FOR_CLIENTS,
    // Only those clients that may see everything.
    HTTP_FOR_SEE_ALL,
};

struct http_route {
    const char *path;
    void (*handle)(void *context, const struct http_request *request,
                   struct http_response *response);
    void *context;
    // The route takes POST with a body of up to this size. With 0, it takes GET and HEAD.
    size_t body_limit;
    // The least trust that a request needs. Health probes use any host name, so they need none.
    enum http_trust min_trust;
    enum http_right right;
};

struct http_options {
    // The IPv4 address to listen on, in dotted form.
    const char *address;
    // 0 picks a free one.
    uint16_t port;
    struct allowlist allowlist;
    // The gateway that WebSockets connect to. If it is NULL, none is accepted.
    struct gateway *gateway;
    // Reads the gateway's clock.
    int64_t (*time_ms)(void *context);
    void *context;
    // Sets the cause and returns false if /healthz is to fail. May be NULL.
    bool (*is_healthy)(void *context, struct error *error);
};

struct http;

// Listens, with /healthz as the only route so far. Returns NULL on an error.
struct http *http_create(uv_loop_t *loop, struct http_options options, struct error *error);

// Runs the loop until the port's handles have closed, so close all other handles first. The gateway
// is not told of the connections that this drops. Accepts NULL.
void http_destroy(struct http *http);

// What the route points to must outlive `http`.
void http_add_route(struct http *http, struct http_route route);

uint16_t http_port(const struct http *http);
