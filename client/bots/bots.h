// Players that wander, each over a real connection of its own, for demonstrations and load. They
// use the public library and nothing behind it.
#pragma once

#include "shared/base/error.h"

#include <stdint.h>

// Zero is the default for every number.
struct bots_options {
    const char *address;
    int32_t count;
    uint64_t seed;
    // Each goal lies within this distance of the bot. The default is 60 m.
    int32_t range_mm;
    // A bot picks a new goal on arriving, or after about this long. The default is 5 s.
    int32_t interval_ms;
    int32_t radius_mm;
    // These are as in wend_client_options. The texts may be NULL.
    const char *token;
    const char *server_key;
    bool allows_cleartext;
};

struct bots_summary {
    // Bots that got a character, and those that were turned away, lost their character or are still
    // without a connection.
    int32_t clients;
    int32_t dropped;
    // Why the last bot was dropped.
    struct error cause;
    // Answers to their own moves, replans of their own paths, and arrivals.
    int64_t paths;
    int64_t replans;
    int64_t arrivals;
    // Connections that dropped, and borders that were crossed.
    int64_t reconnections;
    int64_t handoffs;
    // The time from reading `handoff` to having the new node's whole view.
    int64_t handoff_p50_us;
    int64_t handoff_p99_us;
    // The time from sending a move to reading its answer.
    int64_t reply_p99_us;
    // UDP payload, with ENet's headers.
    double bytes_in_per_client_s;
};

struct bots;

// Returns NULL if a connection cannot even be started.
struct bots *bots_create(struct bots_options options, struct error *error);
void bots_destroy(struct bots *bots);

// Never blocks. Call it every 5 to 20 ms. Fails, with the last one's cause, once no bot is left.
bool bots_update(struct bots *bots, struct error *error);

// Returns true if any bot is on its way to another node. See wend_client_in_handoff.
bool bots_in_handoff(const struct bots *bots);

struct bots_summary bots_summarize(struct bots *bots);
