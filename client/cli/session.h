// What the subcommands share: their common options, one connection, and ending on a signal.
#pragma once

#include "shared/cli/options.h"

#include <wend/client.h>

enum {
    // This applies unless --timeout is given.
    SESSION_CLUSTER_TIMEOUT_MS = 30 * 1000
};

// Set `command` and zero the rest.
struct client_session {
    const char *command;
    const char *address;
    const char *token;
    const char *server_key;
    bool allows_cleartext;
    int32_t timeout_ms;
    bool json;
    struct wend_client *client;
    // True from the loss of the connection until the new view is complete.
    bool reconnecting;
};

// clang-format off
#define ADDRESS_OPTION(target) \
    {"HOST:PORT", .help = "the server; the port defaults to 7450", .text = (target), \
     .required = true}
#define JSON_OPTION(target) {"--json", .help = "print JSON Lines", .flag = (target)}
#define KEY_OPTIONS(holder) \
    {"--token", "TOKEN", "the join token, for a server with a key", .text = &(holder).token}, \
    {"--server-key", "HEX", "encrypt with this public key (default: the token's)", \
     .text = &(holder).server_key}, \
    {"--allow-cleartext", .help = "with no public key, send the token to another machine anyway", \
     .flag = &(holder).allows_cleartext}
#define SESSION_OPTIONS(session) \
    KEY_OPTIONS(session), \
    {"--timeout", "S", "give up on a server that is silent this long (default 5; 30 in a cluster)", \
     .milli = &(session).timeout_ms, .min = 1}, \
    JSON_OPTION(&(session).json)
// clang-format on

// The caller destroys `client`.
void session_open(struct client_session *session, enum wend_role role);

// The next event. If there is none, it waits a few milliseconds for one and may return NULL.
const struct wend_event *session_next(struct client_session *session);

// Prints the event if it begins or ends a reconnection.
void session_print_reconnection(struct client_session *session, const struct wend_event *event);

// Logs a cause and returns the exit status for an error.
int session_fail(const struct client_session *session, const char *cause);

// After this call, SIGINT and SIGTERM only make `interrupted` true, so that the client can
// disconnect properly.
void catch_interrupts(void);
bool interrupted(void);

struct wend_point point_in_metres(struct point3 point);
