// The rules that decide which session a client gets for its `hello`, on one server or in a cluster.
//
// The caller looks sessions up and carries out the decision, so the rules hold whether a lookup is
// immediate or goes over the network:
//
//     the ticket names a session --> login_with_ticket ----> resume, or refuse
//     otherwise -------------------> login_without_ticket -> begin, refuse, or find the identity
//     after that lookup -----------> login_with_identity --> take over, replace, begin, or refuse
#pragma once

#include "sim/hosting/grant.h"

#define SESSION_TAKEN_CAUSE "another connection has taken this one's place"
#define SESSION_CLEAR_CAUSE "the connection must be encrypted, with the server's public key"

// A client's `hello`, with what the server knows about its connection.
struct login_request {
    // Identifies the request when a session store answers it.
    uint64_t number;
    // The resume ticket in the `hello`. May be NULL.
    const char *ticket;
    // The connection uses Wend's own encryption.
    bool encrypted;
    // The connection is encrypted, either by Wend or by a proxy on the server's machine.
    bool is_private;
    // Why the server has no room for another session, or NULL if it has room.
    const char *full_cause;
    // The access policy's answer to the client's token: a refusal or, if that has the code 0, a
    // grant. Neither applies if the ticket resumes a session.
    struct message_error refusal;
    struct grant grant;
};

// An existing session that a lookup has found.
struct login_match {
    const struct grant *grant;
    // The session's last connection used Wend's own encryption.
    bool encrypted;
    // The session already counts towards this server's limits, so it needs no more room.
    bool is_local;
};

enum login_action {
    LOGIN_REFUSE,
    // Look for a session with the identity in the request's grant, and call login_with_identity.
    LOGIN_FIND_IDENTITY,
    // Continue the session that was found, with its own grant and ticket.
    LOGIN_RESUME,
    // Continue the session that was found, with a new ticket and the request's grant.
    LOGIN_TAKE_OVER,
    // End the session that was found, and begin one with the request's grant.
    LOGIN_REPLACE,
    // Begin a session with the request's grant.
    LOGIN_BEGIN,
};

struct login_decision {
    enum login_action action;
    // The cause, for LOGIN_REFUSE. Its text lasts as long as the request does.
    struct message_error refusal;
};

// Copies a request together with its strings, to outlast a lookup. Release the copy with free.
struct login_request *login_request_copy(const struct login_request *request);

// Decides for a client whose ticket is valid for the session `match`.
struct login_decision login_with_ticket(const struct login_request *request,
                                        struct login_match match);

// Decides for a client that has no ticket, or a ticket that names no session.
struct login_decision login_without_ticket(const struct login_request *request);

// Decides after LOGIN_FIND_IDENTITY. `match.grant` is NULL if the identity has no session.
struct login_decision login_with_identity(const struct login_request *request,
                                          struct login_match match);
