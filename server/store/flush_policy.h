// Decides when the recorder flushes its buffered records as a journal entry, and when it writes a
// checkpoint.
#pragma once

#include "sim/sim.h"

struct flush_policy {
    // How much history to keep, or 0 for all of it.
    int64_t keep_ms;
    // When the last entry was flushed.
    int64_t flushed_ms;
    // The last checkpoint's time and size, and the size of the entries since.
    int64_t checkpoint_ms;
    size_t checkpoint_bytes;
    size_t bytes_since;
};

// What the recorder's buffer holds.
enum flush_contents {
    FLUSH_NO_RECORDS,
    FLUSH_RECORDS,
    // A client is waiting for a change to be stored, and the writer is idle.
    FLUSH_AWAITED_CHANGE,
};

bool flush_policy_entry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               enum flush_contents contents, int64_t now_ms);
bool flush_policy_checkpoint_is_due(const struct flush_policy *policy, const struct sim *sim,
                                    int64_t now_ms);
// After a failed write, says whether to try restarting the journal with a new checkpoint.
bool flush_policy_retry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               int64_t now_ms);
