// When a recorder cuts an entry of the journal, and when it makes a checkpoint.
#pragma once

#include "sim/sim.h"

struct flush_policy {
    // As in recorder_options.
    int64_t keep_ms;
    // When the last entry was cut.
    int64_t flushed_ms;
    // The last checkpoint's time and size, and the size of the entries since.
    int64_t checkpoint_ms;
    size_t checkpoint_bytes;
    size_t bytes_since;
};

// What the entry in hand holds.
enum flush_contents {
    FLUSH_NO_RECORDS,
    FLUSH_RECORDS,
    // An edit whose answer waits for it, while the disk has nothing else to do.
    FLUSH_AWAITED_CHANGE,
};

bool flush_policy_entry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               enum flush_contents contents, int64_t now_ms);
bool flush_policy_checkpoint_is_due(const struct flush_policy *policy, const struct sim *sim,
                                    int64_t now_ms);
// The same for one that is to start the journal again, after a write has failed.
bool flush_policy_retry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               int64_t now_ms);
