// Encodes and decodes checkpoints. A checkpoint is a header, which names the release, level and
// planner that produced it, followed by a snapshot of the simulation.
#pragma once

#include "sim/sim.h"
#include "sim/state/codec.h"
#include "store/database.h"

enum {
    RELEASE_TEXT_SIZE = 64,
};

struct checkpoint_header {
    int64_t time_ms;
    int64_t level;
    enum nav_planner planner;
    char release[RELEASE_TEXT_SIZE];
    // When the cluster's world began, or 0 outside a cluster. See recorder_options.
    int64_t epoch_ms;
};

// Calls snapshot_settle, and then encodes the simulation into `entry->data`. The entry's time and
// level must be set. Returns false if the state exceeds what can be stored.
bool checkpoint_write(struct journal_entry *entry, struct sim *sim, enum nav_planner planner,
                      int64_t epoch_ms);

// Both return false if the entry is damaged.
bool checkpoint_read_header(const struct journal_entry *entry, struct checkpoint_header *header);
// `read` is snapshot_code or replayed_state_read, and `sim` must meet its conditions.
bool checkpoint_restore(const struct journal_entry *entry, struct sim *sim,
                        void (*read)(struct codec *codec, struct sim *sim));
