#include "net/enet/port_reuse.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static bool precedes(const ENetPeer *peer, const ENetProtocolConnect *connect)
{
    const ENetAddress *sender = &peer->host->receivedAddress;
    return peer->state != ENET_PEER_STATE_DISCONNECTED && peer->address.host == sender->host &&
           peer->address.port == sender->port && peer->connectID != connect->connectID &&
           peer->outgoingPeerID == ENET_NET_TO_HOST_16(connect->outgoingPeerID);
}

void port_reuse_prepare(ENetHost *host)
{
    // A client's connect is alone in its datagram, after a header that includes the time.
    uint8_t *place = host->receivedData + sizeof(ENetProtocolHeader);
    ENetProtocolConnect connect;
    if (host->receivedDataLength != sizeof(ENetProtocolHeader) + sizeof connect) {
        return;
    }
    memcpy(&connect, place, sizeof connect);
    bool has_time = host->receivedData[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME;
    if (!has_time ||
        (connect.header.command & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_CONNECT) {
        return;
    }
    for (size_t i = 0; i < host->peerCount; i++) {
        if (precedes(&host->peers[i], &connect)) {
            // ENet takes this for the number last used, and picks one of the next two.
            place[offsetof(ENetProtocolConnect, incomingSessionID)] =
                host->peers[i].outgoingSessionID;
            return;
        }
    }
}
