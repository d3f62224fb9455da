// A checkpoint's data: a heading that says who made it and for what, and then a snapshot.
#pragma once

#include "sim/sim.h"
#include "store/database.h"

enum {
    RELEASE_TEXT_SIZE = 64,
};

struct checkpoint_header {
    int64_t time_ms;
    int64_t level;
    enum nav_planner planner;
    char release[RELEASE_TEXT_SIZE];
    // As in recorder_options.
    int64_t epoch_ms;
};

// Settles the simulation, and fills in the entry's data from that and its other fields. Returns
// false if the state exceeds what can be stored.
bool checkpoint_write(struct journal_entry *entry, struct sim *sim, enum nav_planner planner,
                      int64_t epoch_ms);

// Both return false if the entry is damaged.
bool checkpoint_read_header(const struct journal_entry *entry, struct checkpoint_header *header);
// `sim` is as for snapshot_code.
bool checkpoint_restore(const struct journal_entry *entry, struct sim *sim);
