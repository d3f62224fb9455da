// Decides where a client is connected: when it gives up on a silent server, which node it tries
// next, and when it follows a hand-off.
#pragma once

#include "client/src/connection.h"
#include "client/src/replica/replica.h"

struct reconnector_address {
    char *host;
    uint16_t port;
};

// Set the first four fields and zero the rest.
struct reconnector {
    struct replica *replica;
    struct client_connection *connection;
    // These two are as in wend_client_options.
    int32_t timeout_ms;
    int32_t cluster_timeout_ms;

    // The address of the connection, and its address before the last hand-off.
    struct reconnector_address current;
    struct reconnector_address previous;
    // The time since a server that had accepted the session last sent anything.
    int64_t silence_us;
    // The value of `silence_us` when the current attempt to connect began.
    int64_t attempt_start_us;
    bool attempt_failed;
};

// The functions that return bool return false when the client must close, with the cause in
// `error`.

bool reconnector_start(struct reconnector *reconnector, const char *address, struct error *error);
void reconnector_finish(struct reconnector *reconnector);

// Notes that data has come from the server.
void reconnector_note_activity(struct reconnector *reconnector);

// Handles a connection event other than a packet. A packet that the replica rejected counts as
// CONNECTION_BROKEN, and for that event `error` already has the cause.
bool reconnector_handle_failure(struct reconnector *reconnector, enum connection_event event,
                                struct error *error);

// Times out, reconnects or follows a hand-off, if one of those is due.
bool reconnector_update(struct reconnector *reconnector, struct error *error);
