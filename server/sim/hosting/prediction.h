// What a client needs in order to predict its own character. This module only reads the simulation,
// and is no part of its state.
#pragma once

#include "sim/sim.h"

// Sets all of `terms` but the range. A ghost's speed is not known here, so it keeps the one that
// `terms` has. Returns false unless the character is the peer's own.
bool prediction_describe(const struct sim *sim, uint32_t peer, uint32_t id,
                         struct message_prediction *terms);

// Fills the empty `contents` with the tile that is named, for a character that exists. They stay
// empty if the tile is too intricate to send. Returns false if the tile is out of range.
bool prediction_pack_tile(const struct sim *sim, const struct message_tile *name, int32_t range_mm,
                          byte_array *contents);
