// Finding out whether a port can be listened on.
#pragma once

#include "shared/error.h"

#include <stdint.h>

// `type` is SOCK_DGRAM or SOCK_STREAM. If the port cannot be had, `error` says why.
bool port_is_free(const char *address, uint16_t port, int type, struct error *error);
