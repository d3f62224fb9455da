// Restoring a stored world. It keeps its edits and the characters of peers with an identity from
// one run of its server to the next, although the level may differ between the two. This module
// also takes back a change that could not be stored.
#pragma once

#include "sim/core/offline_characters.h"
#include "sim/sim.h"

struct restore_options {
    // The last run ended in a crash, so it may have sent ids and paths that it never stored.
    bool crashed;
    // This is called for the edits that the level has no place for, which are then left out: once
    // for all repaints, and once for each other edit. If it is NULL, such an edit is an error.
    void (*leave_out)(void *context, size_t count, const char *cause);
    // This is called if some of the hosts' characters have nowhere to stand, even at a spawn.
    void (*leave_out_characters)(void *context, size_t count);
    void *context;
};

// `sim` has just been created. `last` is a replayed state of the last run's end, or NULL if there
// was none. It can only be destroyed afterwards.
bool restore_run(struct sim *sim, struct sim *last, struct restore_options options,
                 struct error *error);

// Appends the requests that would take back an edit which is about to be applied.
void restore_prepare_undo(const struct sim *sim, const struct message *edit, message_list *undo);

// A request that changes nothing may still have numbered some plans. If it is left out of a
// journal, the count must be set back to what it was, since a replay goes by those numbers.
uint64_t restore_plan_count(const struct sim *sim);
void restore_set_plan_count(struct sim *sim, uint64_t count);

// How a request would alter a stored character.
enum stored_change_kind {
    STORED_UNCHANGED,
    // The request is a `join` that brings no game data or settings.
    STORED_PLACED,
    // The request is a `join` with the game data that the character has already.
    STORED_JOINS_WITH_SAME_DATA,
    STORED_JOINS_WITH_NEW_DATA,
    STORED_SET,
    STORED_TELEPORTS,
    STORED_LEAVES,
};

// All zeros changes nothing.
struct stored_change {
    enum stored_change_kind kind;
    // The character's id. For a `join`, the caller sets it from the answer.
    uint32_t character;
    bool is_persistent;
    // The character as it was, which this owns. Its id is 0 for one that is yet to be created.
    struct offline_character before;
};

// Describes a request that is about to be applied.
struct stored_change restore_change_of(const struct sim *sim, const struct sim_input *request);

// Takes a change back through the peer `host`, whether or not the character's owner is still
// present. After a `join` or a `leave`, a player's character is out of the world, and the next
// `join` finds it.
void restore_roll_back(struct sim *sim, uint32_t host, const struct stored_change *change);
