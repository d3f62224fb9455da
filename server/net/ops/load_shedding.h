// Keeps a crowded server off the limit of its core, by sending news less often than every tick.
//
// Most of such a server's time goes on datagrams, whatever they hold. So fewer, fuller batches free
// the time that answers need, and cost clients only slightly later news of others.
#pragma once

#include <stdint.h>

enum {
    // The load is judged over spans of this length.
    LOAD_SHEDDING_SPAN_MS = 500,
    // Busier than the first, it skips one more tick, and idler than the second, one fewer. They are
    // far apart, so that it settles. The last step back doubles the batches, and needs more room.
    LOAD_SHEDDING_BUSY_PERCENT = 80,
    LOAD_SHEDDING_IDLE_PERCENT = 65,
    LOAD_SHEDDING_LAST_IDLE_PERCENT = 50,
    LOAD_SHEDDING_SKIP_LIMIT = 2,
};

// All zeros skips nothing.
struct load_shedding {
    // The ticks that pass between two of a peer's batches.
    uint32_t skipped_ticks;
    int64_t since_ms;
    uint64_t busy_ns;
};

// Notes that the loop was busy for that long since the last call.
void load_shedding_update(struct load_shedding *load_shedding, uint64_t busy_ns, int64_t now_ms);
