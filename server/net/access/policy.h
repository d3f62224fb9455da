// Who is let in, and with which rights.
#pragma once

#include "net/access/token.h"
#include "sim/pass.h"

// All zeros is a server with no key and the usual limits.
struct policy {
    // With one, every peer needs a token. It must outlive the server.
    const struct key *key;
    bool require_encryption;
    // For each, 0 is the default. A grace period below 0 is none.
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

struct applicant {
    const struct message_hello *hello;
    // It comes from the server's own machine.
    bool local;
    // Seconds since 1970.
    int64_t now_s;
};

// Puts the defaults in place of zeros.
struct policy policy_complete(struct policy policy);

// Returns 0 and fills in `pass`, or else the refusal's code, with its cause in `error`.
enum refusal policy_admit(const struct policy *policy, struct applicant applicant,
                          struct pass *pass, struct error *error);

// `address` is IPv4, in the machine's own byte order.
static inline bool address_is_loopback(uint32_t address)
{
    return address >> 24 == 127;
}
