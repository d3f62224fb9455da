// Decides how far to trust an HTTP request, from its headers and the ends of its connection.
//
// A browser lets any page open a WebSocket to any address, loopback included, but it names that
// page in Origin. A page can also point its own domain at this server (DNS rebinding), which makes
// Origin and Host agree, but then Host is a name that the server does not go by.
#pragma once

#include "shared/base/error.h"

// Each field is a list with commas between its items, or NULL. The item "*" matches everything.
struct allowlist {
    // "https://game.example.org,http://localhost:5173"
    const char *origins;
    // Without ports: "game.example.org"
    const char *hosts;
};

struct request_source {
    // The values of these two headers, or NULL for one that is absent.
    const char *host;
    const char *origin;
    // A header shows that a proxy passed the request on.
    bool forwarded;
    // Both ends of the connection: IPv4, in dotted form.
    const char *peer_address;
    const char *own_address;
};

enum http_trust {
    // The request names a host or an origin that is not allowed.
    TRUST_FOREIGN,
    TRUST_ALLOWED,
    // The request is allowed, comes from this machine, and has passed through no proxy.
    TRUST_LOCAL,
};

// Fails on an item that could never match.
bool allowlist_check(const struct allowlist *allowlist, struct error *error);

// Fails if an item names a site or a host beyond this machine, or is "*".
bool allowlist_check_private(const struct allowlist *allowlist, struct error *error);

// Sets `refusal` only for TRUST_FOREIGN.
enum http_trust allowlist_trust(const struct allowlist *allowlist,
                                const struct request_source *request, struct error *refusal);
