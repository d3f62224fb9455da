// Runs a recording's inputs through the simulation again, and compares the events.
#pragma once

#include "store/journal.h"
#include "store/recording.h"

struct verify_result {
    // How many were run, and how many events matched.
    uint64_t inputs;
    uint64_t events;
    int64_t from_ms;
    // The rest is set only if an event differs.
    bool differs;
    int64_t time_ms;
    // The event on each side. Each is NULL if that side has none.
    struct message *recorded;
    struct message *simulated;
    // The last request before it, or NULL, and its time.
    struct message *request;
    int64_t request_ms;
    // The release that made that part of the recording.
    char release[RELEASE_TEXT_SIZE];
};

// Starts at the last checkpoint before `from_ms`, and ends with the entry that holds `until_ms`. It
// takes only the cache, threads and progress from `options`. Returns false on an error, which a
// difference is not. Call verify_result_finish either way.
bool verify_recording(struct recording *recording, int64_t from_ms, int64_t until_ms,
                      struct nav_options options, struct verify_result *result,
                      struct error *error);

void verify_result_finish(struct verify_result *result);
