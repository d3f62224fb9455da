// Authority over characters, which lets several simulations share one world.
//
// One simulation has authority over each character, and plans for it. The others may have a ghost
// of it: they repeat its paths to their own peers, and their characters may follow it. In a
// hand-off one simulation exports and releases the character, and the next imports it. sim.h has
// the inputs for that, and this header the queries.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"

enum {
    // How far a character's `seq` leaps after a failover, to get past any path that was lost.
    AUTHORITY_SEQ_LEAP = 10 * 1000,
};

struct authority_status {
    uint32_t owner;
    // Where the character is at the time of the last input, and where a second later.
    struct point2 at;
    struct point2 ahead;
    // The id of the character that this one follows, or 0.
    uint32_t target;
    // The direction of its last `steer`.
    struct point2 heading;
    bool is_followed;
    bool is_searching;
};

// Returns false if there is no character of that id.
bool authority_status_of(const struct sim *sim, uint32_t id, struct authority_status *result);

// Does this simulation have authority over the character?
bool authority_is_held_here(const struct sim *sim, uint32_t id);

// These three need a character that exists, and append to their result.

// Encodes the whole of an authoritative character, for SIM_INPUT_IMPORT.
void authority_export(const struct sim *sim, uint32_t id, byte_array *bytes);
// Encodes what is kept of a character while its owner, who must have an identity, is offline.
void authority_export_offline(const struct sim *sim, uint32_t id, byte_array *bytes);
// Encodes the messages that describe the character as it stands, for SIM_INPUT_GHOST.
void authority_introduce(const struct sim *sim, uint32_t id, struct batch *batch);

// An object's id differs between simulations, and its name does not. Returns 0 if there is none.
uint32_t authority_object_id(const struct sim *sim, const char *name);

// Applies an input from SIM_INPUT_IDS on, except SIM_INPUT_CHANGE. sim_apply calls this.
void authority_apply(struct sim *sim, const struct sim_input *input);

struct character;

// For the simulation's own files: gives a character a path that was planned elsewhere.
void authority_add_path(struct sim *sim, struct character *character,
                        const struct message_path *message);
