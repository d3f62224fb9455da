// The HTTP port, served by libwebsockets on the server's own loop: a table of routes, and the
// WebSocket transport at /ws. Every request passes the gate (web/gate.h) first.
#pragma once

#include "net/sessions/gateway.h"
#include "net/web/allowlist.h"
#include "net/web/exchange.h"

#include <uv.h>

// Whom a route is for, on a port that belongs to a hub.
enum http_right {
    HTTP_FOR_ANYONE,
    // Whoever the hub would let in.
    HTTP_FOR_CLIENTS,
    // Those of them who may see everything.
    HTTP_FOR_SEE_ALL,
};

struct http_route {
    const char *path;
    void (*handle)(void *context, const struct http_request *request,
                   struct http_response *response);
    void *context;
    // It takes POST with a body of up to this size. With 0 it takes GET and HEAD.
    size_t body_limit;
    // The least that a caller must be. Probes come under any name, so theirs is TRUST_FOREIGN.
    enum http_trust needs;
    enum http_right right;
};

struct http_options {
    // IPv4, in dotted form.
    const char *address;
    // 0 picks a free one.
    uint16_t port;
    struct gate gate;
    // Where WebSocket peers go. With NULL, none is accepted.
    struct gateway *gateway;
    // The hub's clock.
    int64_t (*time_ms)(void *context);
    void *context;
    // Sets the cause and returns false if /healthz is to fail. May be NULL.
    bool (*is_healthy)(void *context, struct error *error);
};

struct http;

// It starts with the route /healthz. Returns NULL on an error.
struct http *http_create(uv_loop_t *loop, struct http_options options, struct error *error);

// Runs the loop until its handles have closed, so close all other handles first. The hub is not
// told of the peers that this drops. Accepts NULL.
void http_destroy(struct http *http);

// What the route points to must outlive `http`.
void http_add_route(struct http *http, struct http_route route);

uint16_t http_port(const struct http *http);
