// Sheds load when a busy server nears the limit of its core, by sending updates less often.
//
// Most of such a server's time goes on datagrams, whatever they hold. Fewer, fuller batches free
// the time that replies need, and clients only learn of other characters slightly later.
#pragma once

#include <stdint.h>

enum {
    // The load is judged over spans of this length.
    LOAD_SHEDDING_SPAN_MS = 500,
    // Above the busy load, one more tick is skipped, and below the idle load, one fewer. The gap
    // prevents oscillation. The last step back doubles the batches, so it needs a lower load.
    LOAD_SHEDDING_BUSY_PERCENT = 80,
    LOAD_SHEDDING_IDLE_PERCENT = 65,
    LOAD_SHEDDING_LAST_IDLE_PERCENT = 50,
    LOAD_SHEDDING_SKIP_LIMIT = 2,
};

// A state of all zeros skips no ticks.
struct load_shedding {
    // The ticks that pass between two of a peer's batches.
    uint32_t skipped_ticks;
    int64_t since_ms;
    uint64_t busy_ns;
};

// Notes that the loop was busy for `busy_ns` since the last call, and adjusts `skipped_ticks`.
void load_shedding_update(struct load_shedding *load_shedding, uint64_t busy_ns, int64_t now_ms);
