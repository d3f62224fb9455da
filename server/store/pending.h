// Tracks the changes that have taken effect but are not yet on disk, and holds back their answers.
//
// A change is an edit, or a request that alters a stored character.
#pragma once

#include "sim/sim.h"
#include "sim/state/restore.h"

struct pending_change {
    // The writer's number for the journal entry that holds the change.
    uint64_t entry;
    uint32_t peer;
    // The answer is `done` or `joined`. `has_answer` is false if no client is waiting for one.
    bool has_answer;
    struct message answer;
    // The requests that undo an edit.
    message_list undo;
    // What any other request altered.
    struct stored_change stored;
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

// Drops the answers for a peer that has left, since its peer number may be reused.
void pending_forget_peer(struct pending_changes *pending, uint32_t peer);

// Answers and forgets the changes in the entries numbered up to `stored`.
void pending_acknowledge(struct pending_changes *pending, uint64_t stored);

// Undoes and refuses every change. The caller must keep the resulting events out of the journal.
void pending_roll_back(struct pending_changes *pending, struct sim *sim, int64_t now_ms,
                       const char *cause);
