// The other living nodes, and the numbered messages that this node exchanges with each.
//
// NATS may lose a message. An idle node sends an empty one as a heartbeat, so that even the loss of
// the last message leaves a gap in the numbers. A node that finds a gap requests a *resync*, in
// which every other node sends it all replicated state again.
#pragma once

#include "cluster/core/context.h"
#include "cluster/membership/node_messages.h"

struct cluster_node {
    // 0 if the slot is free.
    uint64_t id;
    // The node's lease as the watch last delivered it, with its revision and the time of that.
    struct node_lease lease;
    uint64_t revision;
    int64_t renewed_ms;
    // When this node last tried to delete that lease.
    int64_t deleted_ms;

    // The encoded items of the next message to the node.
    byte_array items;
    // The number and the time of the last message in each direction.
    uint64_t sent;
    int64_t sent_ms;
    uint64_t received;
    int64_t received_ms;
    // The last of the node's resync requests that this node has answered.
    uint64_t resync_number;
    // The last of this node's resync requests that the node has answered.
    uint64_t resync_done;
    // The last of the node's game events that this node has had, and whether to acknowledge it.
    uint64_t event_received;
    bool owes_event_ack;
    // The node has had, or joined too late for, this node's game events up to this one.
    uint64_t event_acknowledged;
};

// How the modules of this folder report to the folders above it.
struct membership_listener {
    // A node has sent an item.
    void (*item)(struct cluster *cluster, struct cluster_node *node, const struct node_item *item);
    // A node has requested a resync.
    void (*resync)(struct cluster *cluster, struct cluster_node *node);
    // Messages from a node may have been lost.
    void (*messages_lost)(struct cluster *cluster, const struct cluster_node *node);
    // A node's lease is gone, and its slot is about to be freed.
    void (*leaving)(struct cluster *cluster, const struct cluster_node *node);
    // A node has begun to serve clients, or has gone.
    void (*list_changed)(struct cluster *cluster);
    // This node's lease is no longer valid.
    void (*lease_lost)(struct cluster *cluster);
    // A node has died or this node has gained a region, so there may be characters to take over.
    void (*failover_due)(struct cluster *cluster);
};

struct cluster_nodes {
    const struct membership_listener *listener;
    struct cluster_node slots[NODE_LIMIT];
    size_t count;
    // The number of this node's latest resync request. Every message carries it.
    uint64_t resync_number;
    // The number of this node's latest game event.
    uint64_t event_number;
    // Scratch space for an outgoing message.
    byte_array message;
};

void cluster_nodes_finish(struct cluster_nodes *nodes);

// Adds or updates a node whose lease the watch has delivered.
void nodes_on_lease(struct cluster *cluster, uint64_t node_id, const struct node_lease *lease,
                    const struct kv_entry *entry);
void nodes_remove(struct cluster *cluster, uint64_t node_id);
// Restarts the exchange with every node, after this node has taken a new id.
void nodes_reset(struct cluster *cluster);

// Returns NULL unless the id is that of another living node.
struct cluster_node *nodes_find(struct cluster *cluster, uint64_t node_id);
size_t nodes_slot(const struct cluster *cluster, const struct cluster_node *node);
node_set nodes_bit(const struct cluster *cluster, const struct cluster_node *node);
// Returns true if a message has come from the node recently. Accepts NULL.
bool nodes_is_responsive(const struct cluster *cluster, const struct cluster_node *node);

// Both queue an item. It is sent at the next flush, or sooner if the message is full.
void nodes_send(struct cluster *cluster, struct cluster_node *node, struct node_item item);
void nodes_broadcast(struct cluster *cluster, struct node_item item);
// Sends the items that are queued for some nodes.
void nodes_flush_set(struct cluster *cluster, node_set nodes);
// Sends all queued items, and the heartbeats that are due.
void nodes_flush(struct cluster *cluster);
void nodes_on_message(struct cluster *cluster, struct bytes message);

void nodes_request_resync(struct cluster *cluster);
// Returns true once every new or responsive node has answered that request or a later one.
bool nodes_have_resynced(const struct cluster *cluster, uint64_t resync_number);
