// Moves through a recording, and keeps a mirror of the world as it was at that point.
//
// It follows the recorded events and plans nothing, so it shows what peers were really told.
#pragma once

#include "store/journal.h"
#include "store/recording.h"

// Each may be NULL.
struct playback_listener {
    // A record, before the mirror follows it. `message` is that of an event, or else NULL.
    void (*hear)(void *context, const struct record *record, const struct message *message);
    // The mirror has been replaced, since the server started anew.
    void (*restarted)(void *context);
    void *context;
};

// Set `recording` and zero the rest, and then seek.
struct playback {
    struct recording *recording;
    // Seeking and restarts replace these.
    struct sim *replayed_state;
    struct recorded_level level;
    struct checkpoint_header header;
    // The last record that was followed is RECORD_STOP.
    bool stopped;

    int64_t entry_id;
    struct journal_entry entry;
    struct journal journal;
    // It has been read, and lies beyond the time that has been reached.
    bool has_next_record;
    struct record record;
    struct batch_reader *reader;
};

// Both take in all that happened up to and at that time. After a failure, only a seek may follow.
bool playback_seek(struct playback *playback, int64_t time_ms, struct error *error);
bool playback_run(struct playback *playback, int64_t until_ms, struct playback_listener listener,
                  struct error *error);

void playback_finish(struct playback *playback);
