// Decides how far to believe an HTTP request, from its headers and the ends of its connection.
//
// A browser lets any page open a WebSocket to any address, loopback included, but it names that
// page in Origin. A page can also point its own domain at this server (DNS rebinding), which makes
// Origin and Host agree, but then Host is a name that the server does not go by.
#pragma once

#include "shared/base/error.h"

// Each is a list with commas between its items, or NULL. The item "*" matches everything.
struct gate {
    // "https://game.example.org,http://localhost:5173"
    const char *origins;
    // Without ports: "game.example.org"
    const char *hosts;
};

struct request_source {
    // Headers. One that is absent is NULL.
    const char *host;
    const char *origin;
    // A header shows that a proxy passed the request on.
    bool forwarded;
    // Both ends of the connection: IPv4, in dotted form.
    const char *peer_address;
    const char *own_address;
};

enum http_trust {
    // It names a host or an origin that is not allowed.
    TRUST_FOREIGN,
    TRUST_ALLOWED,
    // Allowed, and it comes from this machine and through no proxy.
    GATE_LOCAL,
};

// Fails on an item that could never match.
bool gate_check(const struct gate *gate, struct error *error);

// Fails if an item names a site or a host beyond this machine, or is "*".
bool gate_check_private(const struct gate *gate, struct error *error);

// Sets `refusal` only for TRUST_FOREIGN.
enum http_trust allowlist_trust(const struct gate *gate, const struct request_source *request,
                                struct error *refusal);
