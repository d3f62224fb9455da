#include "net/enet/backlog.h"

#include "shared/enet/resend.h"

static size_t cost_of(const ENetPacket *packet)
{
    return packet->dataLength + BACKLOG_PACKET_BYTES;
}

static void count_delivered(ENetPacket *packet)
{
    struct backlog *backlog = packet->userData;
    backlog->bytes -= cost_of(packet);
    backlog->enet_bytes -= cost_of(packet);
}

static void hand_over(struct backlog *backlog, ENetPeer *peer, ENetPacket *packet)
{
    packet->userData = backlog;
    packet->freeCallback = count_delivered;
    backlog->enet_bytes += cost_of(packet);
    resend_allow_for_frames(peer);
    // ENet has one size limit for both directions, so it is lifted while the server sends.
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
    if (backlog->waiting.count == 0 && backlog->enet_bytes < BACKLOG_ENET_BYTES) {
        hand_over(backlog, peer, packet);
    } else {
        ARRAY_PUSH(backlog->waiting, packet);
    }
}

void backlog_feed(struct backlog *backlog, ENetPeer *peer, size_t limit_bytes)
{
    while (backlog->first_waiting < backlog->waiting.count && backlog->enet_bytes < limit_bytes) {
        hand_over(backlog, peer, backlog->waiting.items[backlog->first_waiting++]);
    }
    ARRAY_DROP_TAKEN(backlog->waiting, backlog->first_waiting);
}

void backlog_clear(struct backlog *backlog)
{
    for (size_t i = backlog->first_waiting; i < backlog->waiting.count; i++) {
        enet_packet_destroy(backlog->waiting.items[i]);
    }
    ARRAY_FREE(backlog->waiting);
    backlog->first_waiting = 0;
    backlog->bytes = backlog->enet_bytes;
}
