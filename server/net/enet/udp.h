// The ENet transport: one UDP socket, whose peers become connections of a gateway.
#pragma once

#include "net/sessions/gateway.h"

enum {
    // ENet retransmits only when it is serviced, so service it at least this often.
    UDP_SERVICE_MS = 5,
    // A slot may be half open, in a handshake or a disconnect, for this long.
    UDP_HALF_OPEN_MS = 5000,
    // While no slot is free, this is the limit instead, and also the time allowed for `hello`.
    UDP_FULL_HALF_OPEN_MS = 1000,
};

struct udp;

// `address` is IPv4 in dotted form, and port 0 picks a free one. Returns NULL on an error.
struct udp *udp_create(struct gateway *gateway, const char *address, uint16_t port,
                       struct error *error);
// Disconnects each peer, and waits a moment for that to arrive. The gateway is not told.
void udp_destroy(struct udp *udp);

uint16_t udp_port(const struct udp *udp);
// The descriptor to watch for reading.
int udp_socket(const struct udp *udp);

// Passes received packets to the gateway, and sends whatever is due. It never blocks.
void udp_service(struct udp *udp, int64_t now_ms);

// Drops peers that never finish connecting, or misuse ENet. Call it once a tick.
void udp_check_slots(struct udp *udp, int64_t now_ms);
