// Reads each datagram before ENet does, for what ENet itself would let a client get away with.
#pragma once

#include "net/sessions/gateway.h"

#include <enet/enet.h>

enum {
    // This is 1,400 up to ENet 1.3.17, and 1,392 from 1.3.18 on.
    PACKET_FILTER_MTU = ENET_HOST_DEFAULT_MTU,
};

struct filter_result {
    // The slot that the datagram claims to be for, and the session within it.
    uint16_t slot;
    uint8_t session;
    bool connects;
    bool disconnects;
    // If it has a text, ENet must see only the first `valid_size` bytes, and the sender must go.
    struct message_error violation;
    size_t valid_size;
};

// Lowers the MTU that a connect asks for to PACKET_FILTER_MTU, in place.
struct filter_result packet_filter_check(uint8_t *data, size_t size);
