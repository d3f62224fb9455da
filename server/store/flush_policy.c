#include "store/flush_policy.h"

enum {
    // An active world is flushed this often, which bounds what a crash can lose.
    ENTRY_MS = 250,
    IDLE_ENTRY_MS = 10 * 1000,
    // The flush comes this soon if a client is waiting for its change to be stored.
    EDIT_ENTRY_MS = 10,
    // A seek replays the journal from the previous checkpoint, so these limits bound its cost.
    CHECKPOINT_MS = 60 * 1000,
    SHORTEST_CHECKPOINT_MS = 500,
    CHECKPOINT_BYTES = 8 << 20,
    // A checkpoint restarts the path searches in progress, so it waits this long for them to end.
    SEARCH_WAIT_MS = 30 * 1000,
    RETRY_MS = 2000,
};

bool flush_policy_entry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               enum flush_contents contents, int64_t now_ms)
{
    int64_t age_ms = now_ms - policy->flushed_ms;
    if (contents == FLUSH_AWAITED_CHANGE) {
        return age_ms >= EDIT_ENTRY_MS;
    }
    // A moving character has a timer for the end of its path, so no timer means that all is still.
    bool is_active = contents == FLUSH_RECORDS || sim_next_due_ms(sim) != INT64_MAX;
    return age_ms >= (is_active ? ENTRY_MS : IDLE_ENTRY_MS);
}

// Unless history is being trimmed, checkpoints take no more room than the journal does.
bool flush_policy_checkpoint_is_due(const struct flush_policy *policy, const struct sim *sim,
                                    int64_t now_ms)
{
    int64_t age_ms = now_ms - policy->checkpoint_ms;
    bool outweighs_checkpoint = policy->bytes_since >= policy->checkpoint_bytes;
    bool due = outweighs_checkpoint &&
               (age_ms >= CHECKPOINT_MS || policy->bytes_since >= CHECKPOINT_BYTES);
    // History is trimmed from one checkpoint to the next, so this bounds what is kept beyond
    // `--keep`.
    if (policy->keep_ms > 0) {
        due = due || age_ms >= max_i64(policy->keep_ms / 4, SHORTEST_CHECKPOINT_MS);
    }
    return due && (sim_counts(sim).searches == 0 || age_ms >= CHECKPOINT_MS + SEARCH_WAIT_MS);
}

bool flush_policy_retry_is_due(const struct flush_policy *policy, const struct sim *sim,
                               int64_t now_ms)
{
    int64_t age_ms = now_ms - policy->checkpoint_ms;
    return age_ms >= (sim_counts(sim).searches == 0 ? RETRY_MS : SEARCH_WAIT_MS);
}
