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

struct writer;

// Stores an entry in the transaction that is open, and commits. Then it starts the thread, which
// has the database until writer_destroy. With a `keep_ms` above 0, each checkpoint trims the
// history before that. Returns NULL on an error.
struct writer *writer_create(struct database *database, const struct entry *first, int64_t keep_ms,
                             struct error *error);
// Waits for all that was handed in. Returns false if the last of that was lost.
bool writer_destroy(struct writer *writer, struct error *error);

// Takes the entry's data and the times of its collisions, and returns its number. An entry without
// data counts as lost, and so does one that finds too much waiting.
uint64_t writer_add(struct writer *writer, struct entry entry, time_array collisions);

struct writer_status writer_status(struct writer *writer);
// Why the last entry that was lost could not be written.
struct error writer_failure(struct writer *writer);
