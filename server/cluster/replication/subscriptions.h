// Which characters each node asks the others to replicate to it.
//
// A node subscribes to the areas within sight of its regions and of its clients, and to the
// characters that its clients own or its characters follow. If one of its clients is a host or sees
// the whole world, it subscribes to everything.
#pragma once

#include "cluster/membership/nodes.h"

struct subscription {
    bool everything;
    ARRAY(struct bounds) areas;
    // Ids in ascending order.
    index_array characters;
};

struct subscriptions {
    struct subscription own;
    // `own` as it was last sent to the other nodes.
    byte_array encoded;
    int64_t refreshed_ms;
    // Until this time the node subscribes to everything, for a client that is logging in.
    int64_t everything_until_ms;
    // The other nodes' subscriptions, indexed by nodes_slot.
    struct subscription of_nodes[NODE_LIMIT];
};

void subscription_finish(struct subscription *subscription);
bool subscription_has_character(const struct subscription *subscription, uint32_t character);
// Returns true if any part of `extent` lies in a subscribed area.
bool subscription_covers(const struct subscription *subscription, struct bounds extent);

void subscriptions_finish(struct subscriptions *subscriptions);
// Recomputes this node's subscription when that is due, and broadcasts it if it has changed.
void subscriptions_update(struct cluster *cluster);
// Subscribes to everything for a few seconds. Returns a number for nodes_have_resynced.
uint64_t subscriptions_request_all(struct cluster *cluster);

void subscriptions_send(struct cluster *cluster, struct cluster_node *node);
// Takes the bytes of an ITEM_SUBSCRIPTION.
void subscriptions_on_item(struct cluster *cluster, struct cluster_node *node, struct bytes bytes);
