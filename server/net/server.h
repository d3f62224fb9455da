// A running server: a gateway with its sockets, its clock and its signals, on one libuv loop.
// Only its searches run on other threads.
#pragma once

#include "net/sessions/gateway.h"
#include "net/web/allowlist.h"
#include "net/web/view_routes.h"

struct server_options {
    // The IPv4 address to listen on, in dotted form.
    const char *address;
    // For each port, 0 picks a free one.
    uint16_t port;
    uint16_t http_port;
    struct allowlist allowlist;
    struct policy policy;
    // As in gateway_options.
    int32_t tick_ms;
    int32_t view_range_mm;
    struct sim_driver driver;
    // What the viewer calls the world. May be NULL.
    const char *name;
    // As in view_routes.
    near_miss_finder *find_misses;
};

struct server;

// Bakes and listens. `world` and `nav` are as for sim_create. Returns NULL on an error.
struct server *server_create(const struct world *world, struct nav *nav,
                             struct server_options options, struct error *error);
// Disconnects every peer. Accepts NULL.
void server_destroy(struct server *server);

uint16_t server_port(const struct server *server);
uint16_t server_http_port(const struct server *server);

// Runs until the session store, if there is one, is ready. Returns false if it has ended instead.
bool server_await_start(struct server *server);

// Serves until SIGINT or SIGTERM, or until `on_update` returns false. `on_update` is called every
// few milliseconds, and may be NULL. After a signal, a session store first hands its work to other
// servers, unless a second signal comes.
void server_run(struct server *server, bool (*on_update)(void *context), void *context);
