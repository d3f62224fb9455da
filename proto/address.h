// IPv4 addresses, each in the machine's own byte order.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Client and server both take these addresses for this machine's own, to which a token may travel
// unencrypted.
static inline bool address_is_loopback(uint32_t address)
{
    return address >> 24 == 127;
}

// Spreads addresses over a table that has 2 to the power of `bits` entries.
static inline uint32_t address_bucket(uint32_t address, unsigned bits)
{
    const uint32_t golden_ratio = 2654435769U;
    return address * golden_ratio >> (32 - bits);
}
