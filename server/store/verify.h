// Verifies a recording: simulates its inputs again, and compares the events with the recorded ones.
#pragma once

#include "store/journal.h"
#include "store/recording.h"

struct verify_result {
    // How many inputs were applied, and how many events matched.
    uint64_t inputs;
    uint64_t events;
    int64_t from_ms;
    // The rest is set only if an event differs.
    bool differs;
    int64_t time_ms;
    // The two events that differ. Either is NULL if its side has no event at that time.
    struct message *recorded;
    struct message *simulated;
    // The last request before the difference, or NULL, and its time.
    struct message *request;
    int64_t request_ms;
    // The release that made that part of the recording.
    char release[RELEASE_TEXT_SIZE];
    // That part was made on ground found with voxels, which cannot be found again.
    bool had_voxel_ground;
};

// Verifies from the last checkpoint before `from_ms` through the entry that holds `until_ms`. The
// planner in `options` is replaced by the recorded one. Returns false on an error, but true if it
// finds a difference. Call verify_result_finish either way.
bool verify_recording(struct recording *recording, int64_t from_ms, int64_t until_ms,
                      struct nav_options options, struct verify_result *result,
                      struct error *error);

void verify_result_finish(struct verify_result *result);
