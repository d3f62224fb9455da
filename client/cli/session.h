// What the subcommands share: their common options, one connection, and ending on a signal.
#pragma once

#include "shared/base/hash_map.h"
#include "shared/cli/options.h"

#include <wend/client.h>

enum {
    // This applies unless --timeout is given.
    SESSION_CLUSTER_TIMEOUT_MS = 30 * 1000,
    // Arrivals and coming collisions are noticed at least this often.
    SESSION_WAIT_MS = 10,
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
    // True if the events that session_poll and session_await pass over are printed.
    bool prints_events;
    struct wend_client *client;
    enum wend_role granted_role;
    bool closed;
    // True from the loss of the connection until the new view is complete.
    bool reconnecting;
    bool printed_joined;
    // The name of each object that was printed, by its id.
    struct hash_map object_names;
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

void session_open(struct client_session *session, enum wend_role role);
void session_close(struct client_session *session);

// The next event. If there is none, it waits a few milliseconds for one and may return NULL.
const struct wend_event *session_next(struct client_session *session);

// Handles the events that have come, with no wait.
enum wend_state session_poll(struct client_session *session);

// Returns true once the client has closed, a signal has come or the output has failed.
bool session_is_over(const struct client_session *session);

// These handle events until the view is complete, and until a request is answered. They return
// false and NULL if the session is over first.
bool session_await_view(struct client_session *session);
const struct wend_event *session_await(struct client_session *session, uint32_t request);

// Prints any event that is no answer.
void session_print(struct client_session *session, const struct wend_event *event);

// Prints the event if it begins or ends a reconnection.
void session_print_reconnection(struct client_session *session, const struct wend_event *event);

// Logs a cause and returns the exit status for an error.
int session_fail(const struct client_session *session, const char *cause);

// After this call, SIGINT and SIGTERM only make `interrupted` true, so that the client can
// disconnect properly.
void catch_interrupts(void);
bool interrupted(void);

struct wend_point point_in_metres(struct point3 point);
