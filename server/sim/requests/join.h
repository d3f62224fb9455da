// What a peer may ask of a `join`, which is the same whether that makes a character or finds one.
#pragma once

#include "sim/sim.h"

// Fails if the `join` asks for something beyond the peer's rights.
bool request_join_is_allowed(const struct sim *sim, uint32_t peer, const struct message_join *join,
                             struct error *error);
