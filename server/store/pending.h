// The changes that have taken effect and are not yet on disk, with the answers that wait for that.
//
// A change is an edit, or a request that alters what is stored of a player.
#pragma once

#include "sim/core/offline_characters.h"
#include "sim/sim.h"

struct pending_change {
    // The number of the journal entry that holds it.
    uint64_t entry;
    uint32_t peer;
    // The answer is `done` or `joined`. There is none if nobody awaits one.
    bool has_answer;
    struct message answer;
    // These requests take an edit back.
    message_list undo;
    // This field says what a player's request has altered, and is PLAYER_UNCHANGED for an edit.
    enum player_change player_change;
    struct offline_character player_before;
};

// Set `answer` and `context`, and zero the rest.
struct pending_changes {
    void (*answer)(void *context, uint32_t peer, struct message message);
    void *context;
    // The oldest change comes first.
    ARRAY(struct pending_change) changes;
};

void pending_change_finish(struct pending_change *change);
void pending_finish(struct pending_changes *pending);

// Drops the answers for a peer that has gone, since another may get its number.
void pending_forget_peer(struct pending_changes *pending, uint32_t peer);

// Answers the changes that the entries up to `stored` hold.
void pending_acknowledge(struct pending_changes *pending, uint64_t stored);

// Takes every change back and refuses it. The simulation's events must not reach the journal.
void pending_roll_back(struct pending_changes *pending, struct sim *sim, int64_t now_ms,
                       const char *cause);
