// Writes journal entries on its own thread. All the entries that are queued share one transaction.
//
// Entries are numbered in the order that they are added. After one is lost, the later ones could
// not be replayed, so they are dropped until the next ENTRY_START.
#pragma once

#include "store/recording.h"

struct writer_status {
    // The numbers of the last entry that is on disk and of the last that was lost, or 0 for none.
    uint64_t stored;
    uint64_t lost;
};

enum {
    WRITER_FIRST_ENTRY = 1,
};

// The level that this run of the server uses.
struct writer_level {
    int64_t id;
    const char *name;
    // The data is empty if the file has that level already.
    byte_array data;
};

struct writer_options {
    struct writer_level level;
    // If this is above 0, each checkpoint deletes the history that is older than this.
    int64_t keep_ms;
};

struct writer;

// Takes ownership of the entry's and the level's data, and stores both. It then starts the thread,
// which alone uses the database until writer_destroy. If the disk is full, the entry counts as
// lost, and the level is stored with a later ENTRY_START. Returns NULL on any other error.
struct writer *writer_create(struct database *database, struct journal_entry first,
                             struct writer_options options, struct error *error);
// Waits until every entry has been written or lost. Returns false if the last one was lost.
bool writer_destroy(struct writer *writer, struct error *error);

// Queues an entry, takes ownership of its data and of `collisions`, and returns its number. The
// entry counts as lost if it has no data or the queue is full.
uint64_t writer_add(struct writer *writer, struct journal_entry entry, time_array collisions);

struct writer_status writer_status(struct writer *writer);
// Returns the reason why the last lost entry could not be written.
struct error writer_failure(struct writer *writer);
