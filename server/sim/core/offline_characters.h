// The characters of players who are away. A world that is stored keeps one for each identity, out
// of everyone's sight, and `join` gives it back.
#pragma once

#include "sim/core/characters.h"

struct offline_character {
    char *identity;
    uint32_t id;
    uint32_t next_seq;
    int32_t radius_mm;
    struct point3 at;
    int64_t left_ms;
    byte_array data;
};

// All zeros keeps nobody.
struct offline_characters {
    bool kept;
    // By identity. Beyond SIM_CHARACTER_LIMIT, the one that has been away longest is forgotten.
    ARRAY(struct offline_character) list;
};

struct sim;
struct sim_input;

void offline_character_finish(struct offline_character *offline_character);

// Remembers the character of a peer that is about to exit, if the peer has an identity.
void offline_characters_keep(struct sim *sim, uint32_t peer);

// Returns NULL if there is none.
const struct offline_character *
offline_characters_find(const struct offline_characters *offline_characters, const char *identity);
// Does nothing if there is none.
void offline_characters_forget(struct offline_characters *offline_characters, const char *identity);

// Puts that identity's character back in the roster, with no walk yet. There must be one.
struct character *offline_characters_recall(struct sim *sim, const char *identity);

void offline_characters_finish(struct offline_characters *offline_characters);

// How a request would alter what is stored of its sender.
enum player_change {
    PLAYER_UNCHANGED,
    // The request is a `teleport`, or a `join` that brings no game data.
    PLAYER_PLACED,
    // The request is a `join` with the game data that the character has already.
    PLAYER_JOINS_WITH_SAME_DATA,
    PLAYER_JOINS_WITH_NEW_DATA,
    PLAYER_SETS_DATA,
    PLAYER_LEAVES,
};

enum player_change offline_characters_change_of(const struct sim *sim,
                                                const struct sim_input *request);

// Copies what is stored of a present peer that has an identity. The id is 0 if there is nothing.
struct offline_character offline_characters_copy(const struct sim *sim, uint32_t peer);

// Takes a change back, given the copy from before it, whether or not the player is still present.
// After a `join` or a `leave`, the character is out of the world, and the next `join` finds it.
void offline_characters_roll_back(struct sim *sim, enum player_change change,
                                  const struct offline_character *before);
