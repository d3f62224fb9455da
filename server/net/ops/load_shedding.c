#include "net/ops/load_shedding.h"

enum {
    NS_PER_PERCENT_OF_MS = 10 * 1000,
};

void load_shedding_update(struct load_shedding *load_shedding, uint64_t busy_ns, int64_t now_ms)
{
    load_shedding->busy_ns += busy_ns;
    if (now_ms - load_shedding->since_ms < LOAD_SHEDDING_SPAN_MS) {
        return;
    }
    uint64_t percent = load_shedding->busy_ns / NS_PER_PERCENT_OF_MS /
                       (uint64_t)(now_ms - load_shedding->since_ms);
    uint64_t idle_percent = load_shedding->skipped_ticks > 1 ? LOAD_SHEDDING_IDLE_PERCENT
                                                             : LOAD_SHEDDING_LAST_IDLE_PERCENT;
    if (percent > LOAD_SHEDDING_BUSY_PERCENT &&
        load_shedding->skipped_ticks < LOAD_SHEDDING_SKIP_LIMIT) {
        load_shedding->skipped_ticks++;
    } else if (percent < idle_percent && load_shedding->skipped_ticks > 0) {
        load_shedding->skipped_ticks--;
    }
    load_shedding->since_ms = now_ms;
    load_shedding->busy_ns = 0;
}
