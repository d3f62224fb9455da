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

struct gate_caller {
    // Headers. One that is absent is NULL.
    const char *host;
    const char *origin;
    // A header shows that a proxy passed the request on.
    bool forwarded;
    // Both ends of the connection: IPv4, in dotted form.
    const char *peer_address;
    const char *own_address;
};

enum gate_standing {
    // It names a host or an origin that is not allowed.
    GATE_FOREIGN,
    GATE_ALLOWED,
    // Allowed, and it comes from this machine and through no proxy.
    GATE_LOCAL,
};

// Fails on an item that could never match.
bool gate_check(const struct gate *gate, struct error *error);

// Fails if an item names a site or a host beyond this machine, or is "*".
bool gate_check_private(const struct gate *gate, struct error *error);

// Sets `refusal` only for GATE_FOREIGN.
enum gate_standing gate_judge(const struct gate *gate, const struct gate_caller *caller,
                              struct error *refusal);
