// The demo's host: an ordinary client that owns the crowd, toggles a footbridge, drops crates in
// the bots' way, and prints those edits and the collisions that follow.
#pragma once

#include "shared/base/error.h"

#include <stdint.h>

struct demo_host_counts {
    int64_t edits;
    // The sensor at the hall's door counts these.
    int64_t porch_crossings;
    // The remaining fields count replans by their reason.
    int64_t collision;
    int64_t blocked;
    int64_t pushed;
    int64_t resumed;
};

struct demo_host;

// The token may be NULL. `reminder` is a line that is printed once in each screenful of text, and
// must outlive the host.
struct demo_host *demo_host_create(const char *address, const char *token, const char *reminder,
                                   bool json);
void demo_host_destroy(struct demo_host *host);

// Never blocks. Fails if the connection is lost or an edit is refused.
bool demo_host_update(struct demo_host *host, struct error *error);

struct demo_host_counts demo_host_counts(const struct demo_host *host);
