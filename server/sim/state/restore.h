// What a world keeps from one run of its server to the next: the edits, and the characters of
// players with an identity. The level may differ between the two.
#pragma once

#include "sim/sim.h"

struct restore_options {
    // The last run may have told of ids and paths that it never stored.
    bool crashed;
    // Hears of the edits that the level has no place for, which are then left out: of all repaints
    // at once, and of others one by one. If NULL, such an edit is an error.
    void (*leave_out)(void *context, size_t count, const char *cause);
    void *context;
};

// `sim` has just been created. `last` is a mirror of the last run's end, or NULL if there was none.
// It can only be destroyed afterwards.
bool restore_run(struct sim *sim, struct sim *last, struct restore_options options,
                 struct error *error);

// Appends the requests that would take back an edit which is about to be applied.
void restore_prepare_undo(const struct sim *sim, const struct message *edit, message_list *undo);

// A request that changes nothing may still have numbered some plans. If it is left out of a
// journal, the count must be set back to what it was, since a replay goes by those numbers.
uint64_t restore_plan_count(const struct sim *sim);
void restore_set_plan_count(struct sim *sim, uint64_t count);
