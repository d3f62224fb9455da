// Writes journal entries on a thread of its own. All that waits goes into one transaction.
//
// Entries are numbered as they are handed in. Once one has been lost, those after it would not make
// sense, so they are dropped until the next ENTRY_START.
#pragma once

#include "store/recording.h"

struct writer_status {
    // The last entry that is on disk, and the last that has been lost. Each is 0 if none.
    uint64_t stored;
    uint64_t lost;
};

enum {
    WRITER_FIRST_ENTRY = 1,
};

// The level that a run is on.
struct writer_level {
    int64_t id;
    const char *name;
    // The data is empty if the file has that level already.
    byte_array data;
};

struct writer_options {
    struct writer_level level;
    // If this is above 0, each checkpoint trims the history that is older.
    int64_t keep_ms;
};

struct writer;

// Takes the data of the entry and the level, and stores both. Then it starts the thread, which has
// the database until writer_destroy. If the disk is full, the entry counts as lost, and the level
// goes with the first ENTRY_START that is stored. Returns NULL on any other error.
struct writer *writer_create(struct database *database, struct journal_entry first,
                             struct writer_options options, struct error *error);
// Waits for all that was handed in. Returns false if the last of that was lost.
bool writer_destroy(struct writer *writer, struct error *error);

// Takes the entry's data and the times of its collisions, and returns its number. An entry without
// data counts as lost, and so does one that finds too much waiting.
uint64_t writer_add(struct writer *writer, struct journal_entry entry, time_array collisions);

struct writer_status writer_status(struct writer *writer);
// Why the last entry that was lost could not be written.
struct error writer_failure(struct writer *writer);
