// The part of a character, besides its paths, that every copy of it has: on a client, as a ghost on
// another node, in a replayed recording and while its player is offline.
//
// All of those copy and compare it through these functions. So a new field is added here, to the
// `character` message, and to the end of its stored records in state/snapshot_characters.c.
#pragma once

#include "proto/message.h"

// All zeros is an empty one.
struct replicated_state {
    int32_t radius_mm;
    // The game's own bytes, which Wend only passes on.
    byte_array data;
    enum solidity solidity;
    // While it is idle, the character does not step aside for others.
    bool is_firm;
};

// The message borrows from the state.
static inline struct message_character replicated_to_message(uint32_t id,
                                                             const struct replicated_state *state)
{
    return (struct message_character){id, .radius_mm = state->radius_mm,
                                      .data = bytes_of(&state->data), .solidity = state->solidity,
                                      .is_firm = state->is_firm};
}

// Makes the state a copy of what a message says. Returns false if that changes nothing.
static inline bool replicated_update(struct replicated_state *state,
                                     struct message_character message)
{
    if (state->radius_mm == message.radius_mm && state->solidity == message.solidity &&
        state->is_firm == message.is_firm && bytes_equal(bytes_of(&state->data), message.data)) {
        return false;
    }
    state->radius_mm = message.radius_mm;
    state->solidity = message.solidity;
    state->is_firm = message.is_firm;
    byte_array_set(&state->data, message.data);
    return true;
}

static inline void replicated_copy(struct replicated_state *state,
                                   const struct replicated_state *other)
{
    replicated_update(state, replicated_to_message(0, other));
}

static inline void replicated_finish(struct replicated_state *state)
{
    ARRAY_FREE(state->data);
}
