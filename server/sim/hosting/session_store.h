// The two interfaces through which servers share their sessions.
//
// A session store keeps sessions where every server can reach them, so it cannot answer a `hello`
// at once. The server passes it a login request, and it answers later through the server's session
// host. A session can be open on a server that does not have its client: a server that is
// authoritative for a session's characters gives that session a peer number too.
#pragma once

#include "sim/hosting/login.h"
#include "sim/interest/interest.h"

enum {
    TICKET_LIMIT_BYTES = 64,
    // A steering character stops once its owner has been silent for this long.
    SESSION_SILENCE_MS = 2000,
};

// What a server lets its session store do. Each function takes the context at the end.
struct session_host {
    // Begins a session that has no client here, and returns its peer.
    uint32_t (*open)(void *context, const struct grant *grant);
    // Ends a session, which must have no client on this server.
    void (*close)(void *context, uint32_t peer);
    // These two accept and refuse a login request, whose connection may have ended meanwhile.
    void (*attach)(void *context, uint64_t login_request, uint32_t peer, const char *ticket,
                   bool resumes);
    void (*refuse)(void *context, uint64_t login_request, struct message_error cause);
    // Takes the session's client off this server. If the client is connected, it is sent the cause,
    // unless that has the code 0, and is disconnected.
    void (*detach)(void *context, uint32_t peer, struct message_error cause);
    // Returns true if the client is connected or expected, and silent for SESSION_SILENCE_MS.
    bool (*is_silent)(const void *context, uint32_t peer);
    // Stops the characters that the session steers and for which this server is authoritative. The
    // server does this by itself for a silent client of its own.
    void (*stop_steering)(void *context, uint32_t peer);
    // Replaces the grant of a persistent host's session, if it differs.
    void (*set_grant)(void *context, uint32_t peer, const struct grant *grant);
    // Delivers a game's message from another server to this one's clients.
    void (*tell)(void *context, const struct game_message *message);
    // As interest_pause.
    void (*pause)(void *context, uint32_t peer, bool is_paused);
    bool (*is_connected)(const void *context, uint32_t peer);
    void *context;
    const struct interest *interest;
};

// Where the server listens.
struct server_endpoint {
    const char *address;
    uint16_t port;
    uint16_t http_port;
    // Makes the server update the store soon. Any thread may call this until the store is closed.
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

// Each function takes the driver's context. Only the periodic update may use the session host.
struct session_store {
    void (*open)(void *context, struct session_host session_host,
                 struct server_endpoint server_endpoint);
    void (*close)(void *context);
    // The periodic update, which the server calls every few milliseconds.
    enum session_store_state (*update)(void *context);
    // Takes a login request. Returns 0 if it will answer later, or a refusal with `error` set.
    enum refusal (*log_in)(void *context, const struct login_request *login_request,
                           struct error *error);
    // Tells the store that a session's client has left, or has not come back in time.
    void (*leave)(void *context, uint32_t peer);
    // Passes a game's message, which this server has delivered, to the other servers.
    void (*share)(void *context, const struct game_message *message);
    // Begins to hand this server's work to the others, before a shutdown.
    void (*stop)(void *context);
    void (*report)(void *context, void (*print)(void *page, struct metric_sample metric_sample),
                   void *page);
};
