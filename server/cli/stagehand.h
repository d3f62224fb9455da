// The demo's host: an ordinary client that swings the library's door, shuts the footbridge, drops
// crates in people's way, and prints what comes of it.
#pragma once

#include "shared/error.h"

#include <stdint.h>

struct stagehand_counts {
    int64_t edits;
    // Replans, by their reason.
    int64_t collision;
    int64_t blocked;
    int64_t pushed;
    int64_t resumed;
};

struct stagehand;

// The token may be NULL.
struct stagehand *stagehand_create(const char *address, const char *token, bool json);
void stagehand_destroy(struct stagehand *stagehand);

// Never blocks. Fails if the connection is lost or an edit is refused.
bool stagehand_update(struct stagehand *stagehand, struct error *error);

struct stagehand_counts stagehand_counts(const struct stagehand *stagehand);
