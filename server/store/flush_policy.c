#include "store/flush_policy.h"

enum {
    // An entry is cut this often while anything happens, which bounds what a crash can lose.
    ENTRY_MS = 250,
    IDLE_ENTRY_MS = 10 * 1000,
    // An edit that awaits its answer has one cut sooner.
    EDIT_ENTRY_MS = 10,
    // A seek reads the journal from the checkpoint before it.
    CHECKPOINT_MS = 60 * 1000,
    SHORTEST_CHECKPOINT_MS = 500,
    CHECKPOINT_BYTES = 8 << 20,
    // A checkpoint makes searches begin again, so it waits for them this long.
    SEARCH_PATIENCE_MS = 30 * 1000,
    RETRY_MS = 2000,
};

bool flush_policy_entry_is_due(const struct flush_policy *flush_policy, const struct sim *sim,
                               enum flush_policy_load load, int64_t now_ms)
{
    int64_t age_ms = now_ms - flush_policy->cut_ms;
    if (load == FLUSH_POLICY_AWAITED_EDIT) {
        return age_ms >= EDIT_ENTRY_MS;
    }
    // Whoever walks has a timer for the end of its path.
    bool eventful = load == FLUSH_POLICY_RECORDS || sim_next_due_ms(sim) != INT64_MAX;
    return age_ms >= (eventful ? ENTRY_MS : IDLE_ENTRY_MS);
}

// Unless history is being trimmed, checkpoints take no more room than the journal does.
bool flush_policy_checkpoint_is_due(const struct flush_policy *flush_policy, const struct sim *sim,
                                    int64_t now_ms)
{
    int64_t age_ms = now_ms - flush_policy->checkpoint_ms;
    bool earned = flush_policy->bytes_since >= flush_policy->checkpoint_bytes;
    bool due = earned && (age_ms >= CHECKPOINT_MS || flush_policy->bytes_since >= CHECKPOINT_BYTES);
    if (flush_policy->keep_ms > 0) {
        due = due || age_ms >= max_i64(flush_policy->keep_ms / 4, SHORTEST_CHECKPOINT_MS);
    }
    return due && (sim_counts(sim).searches == 0 || age_ms >= CHECKPOINT_MS + SEARCH_PATIENCE_MS);
}

bool flush_policy_retry_is_due(const struct flush_policy *flush_policy, const struct sim *sim,
                               int64_t now_ms)
{
    int64_t age_ms = now_ms - flush_policy->checkpoint_ms;
    return age_ms >= (sim_counts(sim).searches == 0 ? RETRY_MS : SEARCH_PATIENCE_MS);
}
