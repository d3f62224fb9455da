// Delivers what is addressed to hosts, owners or watchers, and changes no view: a game's messages,
// and the crossings of sensors.
#pragma once

#include "sim/interest/visibility_sets.h"

// Returns SIM_NOBODY unless the character's owner has been shown its view.
uint32_t addressed_owner_of(const struct interest *interest, uint32_t id);

// Sends an `entered` or an `exited` to the hosts, and to the character's owner.
void addressed_route_crossing(struct interest *interest, const struct message *message);

// Tells the same peers which sensors a new ghost is inside, given its first path.
//
// A node learns of far characters only once a peer needs them, so they were missing from that
// peer's fresh view. One that has joined since then has its entries reported by its own node.
void addressed_show_sensors_of_ghost(struct interest *interest, const struct message_path *first);
