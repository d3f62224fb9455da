// Keeps the record of each player with an identity, from which its characters come back in a later
// session.
//
// A character's holder adds it to the record before the character's own record is first written.
// When the character goes, the holder stores its last state there, or after a `leave` takes it out,
// before it deletes the character's own record. So once that record is absent, the player's has the
// truth. Several nodes may hold a squad, so each change is a read and then a compare-and-set.
#pragma once

#include "cluster/core/context.h"

// All zeros has nothing to write.
struct stored_players {
    // Maps the number in a record's key to the changes that wait for it.
    struct hash_map writes;
};

void stored_players_finish(struct stored_players *players);
void stored_players_update(struct cluster *cluster);

// Both take an authoritative character that is still in the simulation, and do nothing unless its
// owner is a player with an identity.
void stored_players_note_joined(struct cluster *cluster, struct cluster_character *character);
void stored_players_note_gone(struct cluster *cluster, struct cluster_character *character);
