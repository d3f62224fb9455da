// What this node knows about each character, whichever node simulates it.
//
// The node with authority over a character is its *holder*, and is named in the character's record
// in NATS. authority/authority.h explains how the holder changes. On one node, the states are:
//
//     REMOTE <--> LOOKUP
//        |          |
//        v          v             claimed                   left the world
//     OFFERED_IN, FAILING_OVER  ----------->  AUTHORITATIVE --------------> DELETING
//                                              |   ^    ^
//                                              v   |    | claimed back
//                                          SUSPENDED -> OFFERED_OUT
//
// A character that joins on this node starts as AUTHORITATIVE. Any state leads back to REMOTE when
// the record turns out to be another node's or is gone; AUTHORITATIVE does so through SUSPENDED.
#pragma once

#include "cluster/core/request_queue.h"
#include "cluster/core/round_robin.h"
#include "shared/base/hash_map.h"
#include "sim/state/authority.h"

enum {
    // A ghost that may be out of date is checked against its record after this time.
    GHOST_STALE_MS = 2000,
};

enum character_state {
    // Another node has authority. This node may have a ghost of the character.
    CHARACTER_REMOTE,
    // The character is remote and a login needs its ghost, so its record is to be read.
    CHARACTER_LOOKUP,

    // In the next four states the character is *frozen*: no node simulates it, and this node has
    // its state and will claim it at `claim_ms`.

    // Its holder has offered it to this node.
    CHARACTER_OFFERED_IN,
    // Its holder has died.
    CHARACTER_FAILING_OVER,
    // This node has stopped simulating it, because the lease ran out or in order to offer it.
    CHARACTER_SUSPENDED,
    // This node has offered it to another, and claims it back unless that node is quicker.
    CHARACTER_OFFERED_OUT,

    // This node simulates the character.
    CHARACTER_AUTHORITATIVE,
    // The character has left the world, and this node has yet to delete its record.
    CHARACTER_DELETING,
};

// How the record in NATS compares with this node's copy of a character that is not remote.
enum character_sync {
    // The record has every change, or will once the write in flight succeeds.
    SYNC_SAVED,
    SYNC_DIRTY,
    // A write was not confirmed, so the record must be read before it is written again.
    SYNC_UNKNOWN,
};

// How a character came to its holder, where that matters to a hand-off.
enum character_placement {
    PLACEMENT_SETTLED,
    // It has just joined, so it goes to its region's node however near the border it is.
    PLACEMENT_JUST_JOINED,
    // It has walked from this node to another, and its client has not been redirected yet.
    PLACEMENT_CROSSED,
};

// A set of other nodes, with one bit for each slot of struct cluster_nodes.
typedef uint64_t node_set;

// A request whose `done` is withheld until the character's record holds its effect.
struct unsaved_request {
    uint64_t session_id;
    uint32_t request;
    int64_t since_ms;
};

struct cluster_character {
    uint32_t id;
    // Change it only with cluster_set_state.
    enum character_state state;
    enum character_placement placement;
    // The holder's id, the epoch and the owner's session, as far as this node knows them.
    uint64_t holder;
    uint64_t epoch;
    uint64_t session_id;
    // True while the character is in the round robin's urgent queue.
    bool is_urgent;

    // The revision of the record, or 0 before the first write. It is not kept up while remote.
    uint64_t revision;
    // For a stored character that has come back, the revision of its last record's deletion.
    uint64_t deleted_revision;
    // The record is neither created nor deleted until this many changes have reached its player's.
    size_t unstored_changes;
    enum character_sync sync;
    // True while a NATS call for the record is in flight.
    bool call_in_flight;
    // The node id under which this node last wrote the record.
    uint64_t claimant;
    int64_t saved_ms;
    // The earliest time at which the next change may be written.
    int64_t next_save_ms;
    // Oldest first. The write in flight covers the first `saving` of these requests.
    ARRAY(struct unsaved_request) unsaved;
    size_t saving;
    // True while the answer to `join_request` waits for the first write of the record.
    bool owes_joined;
    uint32_t join_request;
    // The first write waits until this version of the owner's session is saved.
    uint64_t session_version;

    // While frozen: the record that the character will be claimed with, and when.
    byte_array record;
    int64_t claim_ms;
    // The character is not offered to another node before this time.
    int64_t settled_ms;

    // The nodes that receive every update, and other nodes that may have an outdated ghost.
    node_set subscribers;
    node_set stale_subscribers;
    // The node that last sent a command, and when. It briefly gets updates without subscribing.
    uint64_t commander;
    int64_t commanded_ms;
    // While remote: when to check the ghost against the record or, with no ghost, to forget the
    // character. It is 0 while the holder keeps the ghost up to date.
    int64_t verify_ms;
    // True for a ghost that a local client owns or a local character follows.
    bool is_needed;

    // The commands of its owner and of hosts that wait to be relayed to the holder.
    struct request_queue commands;
    // Identifies the first command while it awaits its receipt, and is otherwise 0.
    uint64_t tag;
    int64_t relayed_ms;
    // True while the character is in the relay's `ready` queue.
    bool is_relay_ready;
};

struct cluster_characters {
    struct hash_map by_id;
    // Schedules the reviews. Its urgent queue holds character ids.
    struct round_robin round_robin;
    // How many characters are in CHARACTER_OFFERED_OUT.
    size_t open_offers;
    // The session whose request the simulation is executing, or NULL.
    struct cluster_session *acting;
    // Scratch space for authority_export.
    byte_array exported;
};

static inline bool character_is_remote(const struct cluster_character *character)
{
    return character->state == CHARACTER_REMOTE || character->state == CHARACTER_LOOKUP;
}

static inline bool character_is_frozen(const struct cluster_character *character)
{
    return character->state >= CHARACTER_OFFERED_IN && character->state <= CHARACTER_OFFERED_OUT;
}

static inline void character_set_dirty(struct cluster_character *character)
{
    if (character->sync == SYNC_SAVED) {
        character->sync = SYNC_DIRTY;
    }
}

struct cluster;

void cluster_characters_finish(struct cluster_characters *characters);

// Returns NULL if the character is unknown.
struct cluster_character *cluster_find_character(const struct cluster *cluster, uint32_t id);
// Adds the character as a remote one if it is unknown.
struct cluster_character *cluster_get_character(struct cluster *cluster, uint32_t id);
// Frees a remote character's entry. The last entry of `by_id` takes its place.
void cluster_forget_character(struct cluster *cluster, struct cluster_character *character);
size_t cluster_count_characters(const struct cluster *cluster, enum character_state state);

// Asserts that the transition is one of those in the diagram above.
void cluster_set_state(struct cluster *cluster, struct cluster_character *character,
                       enum character_state state);
// Has the character reviewed in the next update, ahead of its turn.
void cluster_wake_character(struct cluster *cluster, struct cluster_character *character);
// Returns true for an authoritative character whose session has closed. The simulation is about to
// remove it.
bool cluster_is_ownerless(const struct cluster *cluster, const struct cluster_character *character);
