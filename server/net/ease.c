#include "net/ease.h"

enum {
    NS_PER_PERCENT_OF_MS = 10 * 1000,
};

void ease_update(struct ease *ease, uint64_t busy_ns, int64_t now_ms)
{
    ease->busy_ns += busy_ns;
    if (now_ms - ease->since_ms < EASE_SPAN_MS) {
        return;
    }
    uint64_t percent = ease->busy_ns / NS_PER_PERCENT_OF_MS / (uint64_t)(now_ms - ease->since_ms);
    uint64_t idle_percent = ease->skipped_ticks > 1 ? EASE_IDLE_PERCENT : EASE_LAST_IDLE_PERCENT;
    if (percent > EASE_BUSY_PERCENT && ease->skipped_ticks < EASE_SKIP_LIMIT) {
        ease->skipped_ticks++;
    } else if (percent < idle_percent && ease->skipped_ticks > 0) {
        ease->skipped_ticks--;
    }
    ease->since_ms = now_ms;
    ease->busy_ns = 0;
}
