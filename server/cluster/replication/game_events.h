// Carries sensor crossings and the games' own messages to every other node, once and in order.
//
// Replicated state heals after a lost message by being sent again whole, but an event is not state.
// So each node numbers its events, keeps them for a while, and on a resync repeats those that the
// other node has not acknowledged. The receiver takes only the next number, and delivers the event
// to those of its own clients whom it concerns.
#pragma once

#include "cluster/membership/nodes.h"

struct game_event {
    // The node on which it happened, and that node's number for it.
    uint64_t origin;
    uint64_t number;
    int64_t since_ms;
    enum audience audience;
    uint32_t character;
    // An `entered`, an `exited` or a `message`, as a batch.
    byte_array packet;
};

// A queue of events, from `first` on.
struct game_event_log {
    ARRAY(struct game_event) list;
    size_t first;
    size_t bytes;
};

// All zeros has no events.
struct game_events {
    // This node's events that some node may yet need.
    struct game_event_log sent;
    // The events of the last seconds from all nodes, for clients that are changing nodes.
    struct game_event_log recent;
};

void game_events_finish(struct game_events *events);
// Sends the acknowledgements that are due, and forgets the events that no node needs.
void game_events_update(struct cluster *cluster);

// Both send an event that this node's own clients have been told of.
void game_events_share_crossing(struct cluster *cluster, const struct message *crossing);
void game_events_share_message(struct cluster *cluster, const struct game_message *message);
void game_events_resend(struct cluster *cluster, struct cluster_node *node);

// Returns the event as this node's clients get it, or NULL if it is malformed. Release it with
// free.
struct message *game_event_unpack(struct cluster *cluster, const struct game_event *event);

// Handles ITEM_GAME_EVENT and ITEM_GAME_EVENT_ACK.
void game_events_on_item(struct cluster *cluster, struct cluster_node *node,
                         const struct node_item *item);
