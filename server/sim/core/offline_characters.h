// The characters of players who are offline. A stored world keeps one for each identity, outside
// the world, and `join` brings it back.
#pragma once

#include "sim/core/characters.h"

struct offline_character {
    char *identity;
    uint32_t id;
    uint32_t next_seq;
    struct replicated_state replicated;
    struct point3 at;
    int64_t left_ms;
};

// All zeros is an empty list that stays empty, since `kept` is false.
struct offline_characters {
    bool kept;
    // The list is ordered by identity. Beyond SIM_CHARACTER_LIMIT, the record that has been offline
    // longest is dropped.
    ARRAY(struct offline_character) list;
};

struct sim;

void offline_character_finish(struct offline_character *record);

// Remembers the character of a peer that is about to exit, if the peer has an identity.
void offline_characters_keep(struct sim *sim, uint32_t peer);

// Returns NULL if there is none.
const struct offline_character *offline_characters_find(const struct offline_characters *offline,
                                                        const char *identity);
// Does nothing if there is none.
void offline_characters_forget(struct offline_characters *offline, const char *identity);

// Moves that identity's character, which must be in the list, back into the world. It has no path
// yet.
struct character *offline_characters_recall(struct sim *sim, const char *identity);

void offline_characters_finish(struct offline_characters *offline);

// Copies what is stored of a present peer that has an identity. The id is 0 if there is nothing.
struct offline_character offline_characters_copy(const struct sim *sim, uint32_t peer);

// Stores a copy of a record, in place of any with that identity.
void offline_characters_put(struct offline_characters *offline,
                            const struct offline_character *record);
