// Checks each datagram before ENet reads it, for harmful commands that ENet itself would accept.
#pragma once

#include "net/sessions/gateway.h"

#include <enet/enet.h>

enum {
    // This is 1,400 up to ENet 1.3.17, and 1,392 from 1.3.18 on.
    PACKET_FILTER_MTU = ENET_HOST_DEFAULT_MTU,
};

struct filter_result {
    // The peer slot and the ENet session number in the datagram's header.
    uint16_t slot;
    uint8_t session;
    bool connects;
    bool disconnects;
    // If this has a text, ENet must see only `valid_size` bytes, and the sender must be rejected.
    struct message_error violation;
    size_t valid_size;
};

// Checks a datagram, and lowers the MTU that a connect asks for to PACKET_FILTER_MTU, in place.
struct filter_result packet_filter_check(uint8_t *data, size_t size);
