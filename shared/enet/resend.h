// Bounds ENet's pause before it sends a packet again, at either end of a connection.
//
// Left alone, that pause doubles with each loss, and the sixth in a row ends the connection. With a
// fifth of all datagrams lost, that stalls a channel for many seconds and drops a peer within a few
// hundred packets. A handshake would get only three tries before the server frees its slot.
#pragma once

#include "shared/base/fixed.h"

#include <enet/enet.h>

enum {
    // The least that the first pause exceeds the round trip by.
    RESEND_SLACK_MS = 40,
    RESEND_HANDSHAKE_MS = 250,
    // Or twice ENet's first pause, if that is longer.
    RESEND_LONGEST_MS = 1000,
};

// Call it before each packet is queued. A peer that polls once a frame may acknowledge that much
// later than usual, which ENet would take for a loss on a quick and steady line.
static inline void resend_allow_for_frames(ENetPeer *peer)
{
    if (peer->roundTripTimeVariance < RESEND_SLACK_MS / 4) {
        peer->roundTripTimeVariance = RESEND_SLACK_MS / 4;
    }
}

// Call it several times a second.
static inline void resend_promptly(ENetPeer *peer)
{
    int64_t first_ms = peer->roundTripTime + 4 * (int64_t)peer->roundTripTimeVariance;
    int64_t limit_ms = peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT
                           ? RESEND_HANDSHAKE_MS
                           : max_i64(2 * first_ms, RESEND_LONGEST_MS);
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListNode *node = enet_list_begin(sent); node != enet_list_end(sent);
         node = enet_list_next(node)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)node;
        if (command->roundTripTimeout > limit_ms) {
            command->roundTripTimeout = (enet_uint32)limit_ms;
            peer->nextTimeout = peer->host->serviceTime;
        }
    }
}
