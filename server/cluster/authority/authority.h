// How a node gains and loses authority over a character.
//
// A node simulates a character only after its own compare-and-set of the character's record has
// succeeded, which is a *claim*. To hand a character off, the holder stops simulating it and
// *offers* the next node its state and the record's revision. If the holder hears of no claim in
// time, it claims the character back. Only one claim on a revision can succeed, so a node message
// that is lost, late or repeated never produces two holders.
#pragma once

#include "cluster/membership/nodes.h"

// review.c

// Reviews the characters that are due: relays their commands, replicates, offers and saves them.
void review_characters(struct cluster *cluster);
// Takes note of an event that the simulation has emitted for everyone.
void review_event(struct cluster *cluster, const struct message *message);

// claims.c

// Makes the NATS call that is due, if any, for a character that is not remote.
void claims_sync_record(struct cluster *cluster, struct cluster_character *character);
// Stops simulating an authoritative character, and keeps its state for a later claim.
void claims_suspend(struct cluster *cluster, struct cluster_character *character);
void claims_suspend_all(struct cluster *cluster);
// Puts a remote character into a frozen `state`, from which it is claimed with that record in place
// of that revision.
void claims_begin(struct cluster *cluster, struct cluster_character *character,
                  enum character_state state, struct bytes record, uint64_t revision);
// Makes the character remote, and answers the requests that were waiting for its record.
void claims_yield(struct cluster *cluster, struct cluster_character *character);
// Yields the character of an ITEM_UPDATE or ITEM_GONE if that shows a later claim by another node.
void claims_yield_if_superseded(struct cluster *cluster, const struct node_item *update);

// offers.c

// Offers an authoritative character to another node if it has walked into that node's region.
void offers_consider(struct cluster *cluster, struct cluster_character *character);
// Handles ITEM_OFFER and ITEM_SUBSCRIBER.
void offers_on_item(struct cluster *cluster, struct cluster_node *node,
                    const struct node_item *item);
