// What a server counts about itself, and the text of /metrics in Prometheus's format. Metrics never
// affect what the server does, so this module may read the clock.
#pragma once

#include "sim/hosting/driver.h"

enum {
    HISTOGRAM_BOUND_COUNT = 14,
};

struct histogram {
    // Each bucket counts the durations between the previous bound and its own. The last is open.
    uint64_t counts[HISTOGRAM_BOUND_COUNT + 1];
    uint64_t sum_ns;
};

void histogram_add(struct histogram *histogram, uint64_t duration_ns);

// Metrics start as all zeros.
struct metrics {
    struct histogram ticks;
    uint32_t skipped_ticks;
    struct histogram plans[SIM_PLAN_BEGINS];
    uint64_t plan_began_ns;
    uint64_t paths[REASON_TELEPORT + 1];
    uint64_t refusals[REFUSAL_UNAVAILABLE + 1];
    uint64_t connects;
    uint64_t disconnects;
    // Batches, over any transport.
    uint64_t batches_sent;
    uint64_t batches_received;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    // Datagrams, with ENet's headers and acknowledgements.
    uint64_t udp_sent;
    uint64_t udp_received;
    uint64_t udp_bytes_sent;
    uint64_t udp_bytes_received;
};

// Counts a message that the server sends. Call it once, however many peers get the message.
void metrics_count(struct metrics *metrics, const struct message *message);
// Times the phases of planning a path. It serves as sim_options.timing.
void metrics_time_plan(struct metrics *metrics, enum sim_plan_mark phase);

// Returns the text of /metrics, which the caller frees.
char *metrics_text(const struct metrics *metrics, const struct sim *sim,
                   const struct interest *interest, const struct sim_driver *driver);
