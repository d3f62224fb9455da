// Keeps a new connection apart from a dead one that had the same address and port.
//
// After a crash, or behind a NAT, a port can be used again while the server still resends to its
// last user. Only a session number of two bits tells the two apart, and ENet gives nearly every new
// connection the same one. The new client would then take the old packets for its own.
#pragma once

#include <enet/enet.h>

// Call this before ENet reads a datagram that holds a connect. It may alter the datagram, so that
// the new connection gets a different session number.
void port_reuse_prepare(ENetHost *host);
