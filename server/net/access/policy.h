// Decides which clients are admitted, and with which rights.
#pragma once

#include "net/access/token.h"
#include "proto/address.h"
#include "sim/hosting/grant.h"

// A policy of all zeros is that of a private development server with the default limits.
struct policy {
    // With a key, every peer but a guest needs a token. The key must outlive the server.
    const struct key *key;
    // The server is public, and admits anyone as a guest: a player with no token.
    bool admits_guests;
    bool guests_may_spectate;
    bool require_encryption;
    // The server accepts a token that has crossed a network unencrypted.
    bool allows_cleartext;
    // For each of these, 0 selects the default. A negative grace period means none.
    int32_t peer_limit;
    int32_t address_limit;
    int32_t grace_ms;
};

enum {
    // ENet has 4,095 slots. The rest are for telling further clients that the server is full.
    POLICY_PEER_LIMIT = 4064,
    POLICY_ADDRESS_LIMIT = 64,
    POLICY_GRACE_MS = 30 * 1000,
};

// What a client presents in order to be admitted.
struct credentials {
    enum role role;
    // NULL or empty if the client has no token.
    const char *token;
    // The client is on the server's own machine, and behind no proxy that the server can see.
    bool local;
    // The client's traffic crosses a network unencrypted.
    bool is_exposed;
    // Seconds since 1970.
    int64_t now_s;
};

// Puts the defaults in place of zeros.
struct policy policy_complete(struct policy policy);

// Fails if the client's token has crossed a network unencrypted, and the server does not allow
// that. policy_admit checks this too.
bool policy_check_secrecy(const struct policy *policy, struct credentials credentials,
                          struct error *error);

// Returns 0 and fills in `grant`, or else the refusal's code, with its cause in `error`.
enum refusal policy_admit(const struct policy *policy, struct credentials credentials,
                          struct grant *grant, struct error *error);
