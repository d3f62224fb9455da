// One ENet connection that carries whole packets, reliably and in order.
#pragma once

#include "proto/batch.h"

#include <enet/enet.h>

// All zeros is a closed link.
struct link {
    ENetHost *host;
    ENetPeer *peer;
    bool connected;
    // The packet that was last handed out.
    ENetPacket *lent;
    uint64_t bytes_received;
};

enum link_news {
    LINK_NOTHING,
    LINK_PACKET,
    // The server closed it, or stayed silent for too long.
    LINK_LOST,
};

// Starts to connect to "HOST:PORT" or "HOST".
bool link_open(struct link *link, const char *address, int32_t timeout_ms, struct error *error);
void link_close(struct link *link);

// Reads a batch of datagrams from the socket, and resends what is due. Returns true if more may be
// waiting. Take all the news before calling it again: a disconnection discards what is unread.
bool link_service(struct link *link);

// The packet is valid until the next call.
enum link_news link_next(struct link *link, struct bytes *packet);

// Both need `connected`.
bool link_send(struct link *link, struct bytes packet);
void link_flush(struct link *link);

void link_wait(struct link *link, int32_t timeout_ms);
