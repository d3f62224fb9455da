// The part of a character, besides its paths, that every copy of it has: on a client, as a ghost on
// another node, in a replayed recording and while its player is offline.
//
// All of those copy and compare it through these functions. So a new field is added here, to the
// `character` message, and to the end of its stored records in state/snapshot_characters.c.
#pragma once

#include "proto/message.h"

#include <string.h>

// All zeros is an empty one.
struct replicated_state {
    int32_t radius_mm;
    // The game's own bytes, which Wend only passes on.
    byte_array data;
    enum solidity solidity;
    // While it is idle, the character does not step aside for others.
    bool is_firm;
    // A host wrote the data, so no player may change it.
    bool is_data_trusted;
    struct fixed_facing facing;
    struct speed_limit limit;
    struct character_filter filter;
    // The identity of the character's owner, or NULL.
    char *identity;
};

// The message borrows from the state.
static inline struct message_character replicated_to_message(uint32_t id,
                                                             const struct replicated_state *state)
{
    return (struct message_character){
        id,
        .radius_mm = state->radius_mm,
        .data = bytes_of(&state->data),
        .solidity = state->solidity,
        .is_firm = state->is_firm,
        .is_data_trusted = state->is_data_trusted,
        .facing = state->facing,
        .limit = state->limit,
        .filter = state->filter,
        .identity = state->identity,
    };
}

static inline bool replicated_has_identity(const struct replicated_state *state,
                                           const char *identity)
{
    return strcmp(state->identity ? state->identity : "", identity ? identity : "") == 0;
}

// An empty identity is none.
static inline void replicated_set_identity(struct replicated_state *state, const char *identity)
{
    if (!replicated_has_identity(state, identity)) {
        free(state->identity);
        state->identity =
            identity && *identity ? memory_copy(identity, strlen(identity) + 1, 1) : NULL;
    }
}

static inline bool replicated_matches(const struct replicated_state *state,
                                      const struct message_character *message)
{
    return state->radius_mm == message->radius_mm && state->solidity == message->solidity &&
           state->is_firm == message->is_firm &&
           bytes_equal(bytes_of(&state->data), message->data) &&
           state->is_data_trusted == message->is_data_trusted &&
           state->facing.is_set == message->facing.is_set &&
           state->facing.yaw_mdeg == message->facing.yaw_mdeg &&
           state->facing.target == message->facing.target &&
           state->limit.speed_mm_s == message->limit.speed_mm_s &&
           state->limit.until_ms == message->limit.until_ms &&
           state->filter.keys == message->filter.keys &&
           state->filter.layer == message->filter.layer &&
           replicated_has_identity(state, message->identity);
}

// Makes the state a copy of what a message says. Returns false if that changes nothing.
static inline bool replicated_update(struct replicated_state *state,
                                     struct message_character message)
{
    if (replicated_matches(state, &message)) {
        return false;
    }
    state->radius_mm = message.radius_mm;
    byte_array_set(&state->data, message.data);
    state->solidity = message.solidity;
    state->is_firm = message.is_firm;
    state->is_data_trusted = message.is_data_trusted;
    state->facing = message.facing;
    state->limit = message.limit;
    state->filter = message.filter;
    replicated_set_identity(state, message.identity);
    return true;
}

static inline void replicated_apply_settings(struct replicated_state *state,
                                             const struct message_settings *settings)
{
    if (settings->has_solid) {
        state->solidity = settings->solid ? SOLIDITY_SOLID : SOLIDITY_PASSABLE;
    }
    state->is_firm = settings->has_yields ? !settings->yields : state->is_firm;
    state->filter.keys = settings->has_keys ? settings->filter.keys : state->filter.keys;
    state->filter.layer = settings->has_layer ? settings->filter.layer : state->filter.layer;
}

static inline void replicated_copy(struct replicated_state *state,
                                   const struct replicated_state *other)
{
    replicated_update(state, replicated_to_message(0, other));
}

static inline void replicated_finish(struct replicated_state *state)
{
    ARRAY_FREE(state->data);
    free(state->identity);
    state->identity = NULL;
}
