// The ENet transport: one UDP socket, whose peers are callers of a hub.
#pragma once

#include "net/sessions/gateway.h"

enum {
    // ENet retransmits only when it is serviced, so service it at least this often.
    UDP_SERVICE_MS = 5,
    // The time for ENet's handshake or for a farewell, and the same while no slot is free. The
    // second is then also the time for `hello`.
    UDP_HALF_OPEN_MS = 5000,
    UDP_FULL_HALF_OPEN_MS = 1000,
};

struct udp;

// `address` is IPv4 in dotted form, and port 0 picks a free one. Returns NULL on an error.
struct udp *udp_create(struct gateway *gateway, const char *address, uint16_t port,
                       struct error *error);
// Says goodbye to each peer, and waits a moment for that to arrive. The hub is not told.
void udp_destroy(struct udp *udp);

uint16_t udp_port(const struct udp *udp);
// The descriptor to watch for reading.
int udp_socket(const struct udp *udp);

// Hands what has come to the hub, and sends the answers and whatever else is due. It never blocks.
void udp_service(struct udp *udp, int64_t now_ms);

// Drops peers that never finish connecting, or misuse ENet. Call it once a tick.
void udp_check_slots(struct udp *udp, int64_t now_ms);
