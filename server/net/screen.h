// Reads each datagram before ENet does, for what ENet itself would let a client get away with.
#pragma once

#include "proto/cipher.h"

#include <enet/enet.h>

enum {
    SCREEN_PACKET_LIMIT = PROTO_CLIENT_BATCH_LIMIT + CIPHER_OVERHEAD_BYTES,
    // This is 1,400 up to ENet 1.3.17, and 1,392 from 1.3.18 on.
    SCREEN_MTU = ENET_HOST_DEFAULT_MTU,
};

struct findings {
    // The slot that the datagram claims to be for, and the session within it.
    uint16_t slot;
    uint8_t session;
    bool connects;
    bool disconnects;
    // If it has a text, ENet must see only the first `sound_size` bytes, and the sender must go.
    struct message_error offence;
    size_t sound_size;
};

// Lowers the MTU that a connect asks for to SCREEN_MTU, in place.
struct findings screen_datagram(uint8_t *data, size_t size);
