// Keeps the ghosts of a character up to date on the nodes that subscribe to it.
//
// The holder sends each new subscriber the character's full state, then every event, and at last a
// notice that the updates end. When a message is lost or a node dies, the receiver treats its
// ghosts as stale. If the holder has not updated a stale ghost within GHOST_STALE_MS, the receiver
// reads the character's record instead.
#pragma once

#include "cluster/membership/nodes.h"

// sender.c runs on the holder.

// Sends an event about an authoritative character to its subscribers.
void replication_send_event(struct cluster *cluster, struct cluster_character *character,
                            const struct message *message);
// Adds and removes subscribers of an authoritative character, by where it is and what each node has
// subscribed to.
void replication_review(struct cluster *cluster, struct cluster_character *character);
// Does the same for all authoritative characters and one node. A resync sends full states again.
void replication_review_node(struct cluster *cluster, struct cluster_node *node, bool is_resync);
// Sends a node the state of a character that it is about to need, even from a ghost. Does nothing
// for an unknown id, such as 0.
void replication_introduce(struct cluster *cluster, struct cluster_node *node, uint32_t id);
void replication_forget_node(struct cluster *cluster, const struct cluster_node *node);

// ghosts.c runs on the subscriber.

// Handles ITEM_UPDATE and ITEM_GONE. It ignores an item about a character that is not remote.
void ghosts_on_item(struct cluster *cluster, const struct cluster_node *node,
                    const struct node_item *item);
// Reads a remote character's record, or removes its ghost, if either is due.
void ghosts_review(struct cluster *cluster, struct cluster_character *character);
// Treats the ghosts of one holder as stale, or all ghosts if `holder` is 0.
void ghosts_set_stale(struct cluster *cluster, uint64_t holder);
// Updates a ghost from a read of its record, or removes it if the read found none.
void ghosts_apply_record(struct cluster *cluster, struct cluster_character *character,
                         const struct kv_reply *reply);
// Schedules a read of a remote character's record, to create its ghost.
void ghosts_look_up(struct cluster *cluster, struct cluster_character *character);
// Tells the simulation which peer owns the character's ghost, if it has one.
void ghosts_bind_owner(struct cluster *cluster, const struct cluster_character *character);
