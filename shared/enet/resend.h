// Bounds ENet's pause before it resends a packet, at either end of a connection. ENet has no
// setting for this, so these functions change its private fields.
//
// Left alone, that pause doubles with each loss, and the sixth in a row ends the connection. With a
// fifth of all datagrams lost, that stalls a channel for many seconds and drops a peer within a few
// hundred packets. A handshake would get only three tries before the server frees its slot.
#pragma once

#include "shared/base/fixed.h"

#include <enet/enet.h>

enum {
    // The first pause exceeds the round trip by at least this much.
    RESEND_SLACK_MS = 40,
    RESEND_HANDSHAKE_MS = 250,
    // The longest pause, unless twice the first pause is longer.
    RESEND_LONGEST_MS = 1000,
    // Only a packet of at most this many bytes is sent twice unasked.
    RESEND_SMALL_BYTES = 256,
};

// Call this before queueing each packet. A peer that polls once a frame may acknowledge a frame
// late, which ENet would take for a loss on a fast, steady network. Its pause adds four variances.
static inline void resend_allow_for_frames(ENetPeer *peer)
{
    if (peer->roundTripTimeVariance < RESEND_SLACK_MS / 4) {
        peer->roundTripTimeVariance = RESEND_SLACK_MS / 4;
    }
}

// Shortens the pauses that have grown too long. Call this several times a second.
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

// Has the next service send each small packet again that has been sent once and has no answer yet.
// One loss then costs a frame and not a round trip. The pause after that is the usual one.
static inline void resend_once_unasked(ENetPeer *peer)
{
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListNode *node = enet_list_begin(sent); node != enet_list_end(sent);
         node = enet_list_next(node)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)node;
        if (command->sendAttempts == 1 && command->packet &&
            command->packet->dataLength <= RESEND_SMALL_BYTES) {
            command->roundTripTimeout = 0;
            peer->nextTimeout = peer->host->serviceTime;
        }
    }
}
