// Binds a port, or finds out whether one can be bound.
#pragma once

#include "shared/base/error.h"

#include <stdint.h>

// For both, `address` is IPv4 in dotted form, and `type` is SOCK_STREAM or SOCK_DGRAM.

// Returns the socket, or -1.
int port_bind(const char *address, uint16_t port, int type, struct error *error);
bool port_is_free(const char *address, uint16_t port, int type, struct error *error);
