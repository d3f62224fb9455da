// How a server's sessions come to be shared with other servers.
//
// A registrar keeps them somewhere that all can reach, so it cannot answer a `hello` at once. The
// server asks it, and it answers later through the server's lobby. A session that is open here need
// not have its client here: one whose characters this server holds has a peer's number too.
#pragma once

#include "sim/hosting/login.h"
#include "sim/interest/interest.h"

enum {
    TICKET_LIMIT_BYTES = 64,
    // A steering character stops once its owner has been silent for this long.
    SESSION_SILENCE_MS = 2000,
};

struct session_host {
    // Begins a session that has no client here, and returns its peer.
    uint32_t (*open)(void *hub, const struct grant *grant);
    // It must have no client here.
    void (*close)(void *hub, uint32_t peer);
    // Both answer a greeting, whose connection may have gone meanwhile.
    void (*seat)(void *hub, uint64_t login_request, uint32_t peer, const char *ticket,
                 bool resumes);
    void (*refuse)(void *hub, uint64_t login_request, struct message_error cause);
    // The session has no client here any more. One that is connected hears the cause, if its code
    // is not 0, and is disconnected.
    void (*unseat)(void *hub, uint32_t peer, struct message_error cause);
    // Is the session's client here, or awaited here, and silent for SESSION_SILENCE_MS?
    bool (*is_silent)(const void *hub, uint32_t peer);
    // Stops the session's steering characters that this server holds. The server does so by itself
    // for a silent client of its own.
    void (*stop_steering)(void *hub, uint32_t peer);
    void *hub;
    const struct interest *interest;
};

// Where the server listens.
struct server_endpoint {
    const char *address;
    uint16_t port;
    uint16_t http_port;
    // Has `tend` called soon. Any thread may call it, until `close`.
    void (*wake)(void *server);
    void *server;
};

enum session_store_state {
    SESSION_STORE_STARTING,
    SESSION_STORE_SERVING,
    SESSION_STORE_ENDED,
};

// A line of /metrics. One whose name ends in "_total" is a counter.
struct metric_sample {
    const char *name;
    const char *help;
    double value;
};

// Each function takes the driver's context. Only `tend` may use the lobby.
struct session_store {
    void (*open)(void *context, struct session_host session_host,
                 struct server_endpoint server_endpoint);
    void (*close)(void *context);
    // Called every few milliseconds.
    enum session_store_state (*tend)(void *context);
    // Returns 0 if it will answer, and otherwise a refusal with its cause in `error`.
    enum refusal (*greet)(void *context, const struct login_request *login_request,
                          struct error *error);
    // The session's client has left, or has not come back in time.
    void (*leave)(void *context, uint32_t peer);
    // Begins to hand everything over.
    void (*stop)(void *context);
    void (*report)(void *context, void (*print)(void *page, struct metric_sample metric_sample),
                   void *page);
};
