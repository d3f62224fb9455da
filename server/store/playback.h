// Steps through a recording, and keeps the replayed state: the world as it was at that point.
//
// Playback applies the recorded events and plans no paths, so it shows what peers were really sent.
#pragma once

#include "store/journal.h"
#include "store/recording.h"

// Either callback may be NULL.
struct playback_callbacks {
    // Called with each record before it is applied. `message` is NULL unless the record is an
    // event.
    void (*on_record)(void *context, const struct journal_record *record,
                      const struct message *message);
    // Called after an ENTRY_START, such as a server's restart, has replaced the replayed state.
    void (*restarted)(void *context);
    void *context;
};

// Set `recording` and zero the rest, and then seek.
struct playback {
    struct recording *recording;
    // A seek or a restart replaces the next three fields.
    struct sim *replayed_state;
    struct recorded_level level;
    struct checkpoint_header header;
    // True if the server had shut down cleanly at this point of the recording.
    bool stopped;

    int64_t entry_id;
    struct journal_entry entry;
    struct journal journal;
    // True if `record` has been read but not applied, because its time has not been reached.
    bool has_next_record;
    struct journal_record record;
    struct batch_reader *reader;
    // A host's command, until the next record shows whether it was refused. Otherwise NULL.
    struct message *command;
    uint32_t commander;
};

// Both apply everything up to and including that time. After a failure, only a seek may follow.
bool playback_seek(struct playback *playback, int64_t time_ms, struct error *error);
bool playback_run(struct playback *playback, int64_t until_ms, struct playback_callbacks listener,
                  struct error *error);

void playback_finish(struct playback *playback);
