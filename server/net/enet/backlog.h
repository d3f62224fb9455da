// The queue of packets that wait to be delivered to one ENet peer.
//
// ENet's queues have no bound and no count, and each service walks them from end to end. So ENet is
// given only a little at a time, and the rest waits here, where it costs the other peers nothing.
#pragma once

#include "proto/batch.h"

#include <enet/enet.h>

enum {
    // ENet is given this much at a time, which is a few times what it will have in flight.
    BACKLOG_ENET_BYTES = 256 << 10,
    // ENet's approximate overhead in memory for each packet.
    BACKLOG_PACKET_BYTES = 200,
};

// A backlog of all zeros is empty. It must not move while ENet has any of its packets.
struct backlog {
    ARRAY(ENetPacket *) waiting;
    size_t first_waiting;
    // The size of all undelivered packets, and of those among them that ENet has.
    size_t bytes;
    size_t enet_bytes;
};

// Sends reliably and in order.
void backlog_send(struct backlog *backlog, ENetPeer *peer, struct bytes bytes);

// Hands packets to ENet until it has `limit_bytes`.
void backlog_feed(struct backlog *backlog, ENetPeer *peer, size_t limit_bytes);

// Discards what ENet does not have yet.
void backlog_clear(struct backlog *backlog);
