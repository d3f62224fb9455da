// The characters of players who are offline. A stored world keeps them by identity, outside the
// world, and each `join` brings back the oldest.
#pragma once

#include "sim/core/characters.h"

// Identifies what a token said of each part of a character. Each is 0 if the token said nothing. A
// character that returns under a token that says something else takes that part from the token.
struct preset_digest {
    uint64_t keys;
    uint64_t layer;
    uint64_t data;
};

struct offline_character {
    char *identity;
    uint32_t id;
    uint32_t next_seq;
    struct replicated_state replicated;
    struct point3 at;
    int64_t left_ms;
    struct preset_digest preset;
    // A player's character gets its speed from each `join`, so this is not stored with it.
    int32_t speed_mm_s;
};

// All zeros is an empty list to which no peer's exit adds, since `kept` is false.
struct offline_characters {
    bool kept;
    // The list is ordered by identity and then by id. Beyond SIM_CHARACTER_LIMIT, the record that
    // has been offline longest is dropped.
    ARRAY(struct offline_character) list;
};

struct sim;
struct character_preset;

struct preset_digest preset_digest_of(const struct character_preset *preset);

// Describes a character whose owner has an identity. The result borrows from the simulation.
struct offline_character offline_character_of(const struct sim *sim,
                                              const struct character *character);
struct offline_character offline_character_copy(const struct offline_character *record);
void offline_character_finish(struct offline_character *record);

// Compares by the order of the list.
int offline_character_compare(const struct offline_character *record, const char *identity,
                              uint32_t id);

// Remembers the characters of a peer that is about to exit, if it is a stored player.
void offline_characters_keep(struct sim *sim, uint32_t peer);

// Returns the identity's oldest character, or NULL if it has none.
const struct offline_character *offline_characters_find(const struct offline_characters *offline,
                                                        const char *identity);
// Returns NULL if the identity has no character of that id.
const struct offline_character *offline_characters_get(const struct offline_characters *offline,
                                                       const char *identity, uint32_t id);
// Does nothing if there is none.
void offline_characters_forget(struct offline_characters *offline, const char *identity,
                               uint32_t id);
// Stores a copy of a record, in place of any with that identity and id.
void offline_characters_put(struct offline_characters *offline,
                            const struct offline_character *record);

void offline_characters_finish(struct offline_characters *offline);
