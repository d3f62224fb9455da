// What lets several simulations share one world.
//
// Each character is held by one of them, which plans for it. The others may show it: they repeat
// its paths to their own peers, and their characters may follow it. A held character is exported
// and released by one, and imported by the next. sim.h has the inputs, and this the ways to look.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"

enum {
    // How far the `seq` of a rescued character leaps, to get past any that was lost.
    AUTHORITY_SEQ_LEAP = 10 * 1000,
};

// How many more characters may join before SIM_INPUT_IDS is needed.
uint32_t authority_ids_left(const struct sim *sim);

struct authority_status {
    uint32_t owner;
    // Where it is at the time of the last input, and where a second later.
    struct point2 at;
    struct point2 ahead;
    // The character that it follows, or 0.
    uint32_t target;
    bool is_followed;
    bool is_searching;
};

// Returns false if there is no character of that id.
bool authority_status_of(const struct sim *sim, uint32_t id, struct authority_status *sighting);

// Is it here, and not only shown?
bool authority_is_held_here(const struct sim *sim, uint32_t id);

// These two need a character that exists, and append to their result.

// The whole of a held character, for SIM_INPUT_IMPORT.
void authority_export(const struct sim *sim, uint32_t id, byte_array *bytes);
// The messages that show it as it stands, for SIM_INPUT_GHOST.
void authority_introduce(const struct sim *sim, uint32_t id, struct batch *batch);

// An object's id differs between simulations, and its name does not. Returns 0 if there is none.
uint32_t authority_object_id(const struct sim *sim, const char *name);

struct character;

// For the simulation's own files: gives a character a path that was planned elsewhere.
void authority_add_path(struct sim *sim, struct character *character,
                        const struct message_path *path);
