#include "net/backlog.h"

#include "shared/enet/resend.h"

static size_t cost_of(const ENetPacket *packet)
{
    return packet->dataLength + BACKLOG_PACKET_BYTES;
}

static void count_delivered(ENetPacket *packet)
{
    struct backlog *backlog = packet->userData;
    backlog->bytes -= cost_of(packet);
    backlog->fed_bytes -= cost_of(packet);
}

static void hand_over(struct backlog *backlog, ENetPeer *peer, ENetPacket *packet)
{
    packet->userData = backlog;
    packet->freeCallback = count_delivered;
    backlog->fed_bytes += cost_of(packet);
    resend_allow_for_frames(peer);
    // ENet has one limit for both directions.
    size_t receiving_limit = peer->host->maximumPacketSize;
    peer->host->maximumPacketSize = packet->dataLength;
    if (enet_peer_send(peer, 0, packet) != 0) {
        enet_packet_destroy(packet);
    }
    peer->host->maximumPacketSize = receiving_limit;
}

void backlog_send(struct backlog *backlog, ENetPeer *peer, struct bytes bytes)
{
    ENetPacket *packet = enet_packet_create(bytes.data, bytes.size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) {
        abort();
    }
    backlog->bytes += cost_of(packet);
    if (backlog->held.count == 0 && backlog->fed_bytes < BACKLOG_FED_BYTES) {
        hand_over(backlog, peer, packet);
    } else {
        ARRAY_PUSH(backlog->held, packet);
    }
}

void backlog_feed(struct backlog *backlog, ENetPeer *peer, size_t limit_bytes)
{
    while (backlog->first_held < backlog->held.count && backlog->fed_bytes < limit_bytes) {
        hand_over(backlog, peer, backlog->held.items[backlog->first_held++]);
    }
    ARRAY_DROP_TAKEN(backlog->held, backlog->first_held);
}

void backlog_clear(struct backlog *backlog)
{
    for (size_t i = backlog->first_held; i < backlog->held.count; i++) {
        enet_packet_destroy(backlog->held.items[i]);
    }
    ARRAY_FREE(backlog->held);
    backlog->first_held = 0;
    backlog->bytes = backlog->fed_bytes;
}
