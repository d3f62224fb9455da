// Reads a recording: its time span, its journal entries and its levels.
//
// A server may be writing the file meanwhile. A reader does not block it, and sees only the entries
// that existed when the recording was opened. Errors here do not name the file.
#pragma once

#include "shared/base/times.h"
#include "store/checkpoint.h"

struct recorded_level {
    int64_t id;
    char *name;
    struct world *world;
};

struct recording {
    struct database *database;
    // The row ids of the first and last entries. The first is always a checkpoint.
    int64_t first_entry;
    int64_t last_entry;
    int64_t start_ms;
    int64_t end_ms;

    sqlite3_stmt *entry_query;
    ARRAY(struct recorded_level) levels;
};

// Call recording_finish whether or not it succeeds, and before closing the database.
bool recording_init(struct recording *recording, struct database *database, struct error *error);
void recording_finish(struct recording *recording);

// Reads an entry into `entry`, and reuses the memory of its data.
bool recording_read(struct recording *recording, int64_t id, struct journal_entry *entry,
                    struct error *error);

// Finds the last checkpoint at or before a time, or the first one if the time is earlier.
bool recording_find_checkpoint(struct recording *recording, int64_t time_ms, int64_t *id,
                               struct error *error);

// Loads a level, whose name and world the recording owns.
bool recording_level(struct recording *recording, int64_t id, struct recorded_level *level,
                     struct error *error);

// Appends the times at which the server acted on a collision, in ascending order.
bool recording_collisions(struct recording *recording, time_array *times, struct error *error);

// Reads the whole file, and fails at the first sign of damage.
bool recording_check(struct recording *recording, struct error *error);
// Checks only the small tables and the index of the newest entries, so a large file takes no
// longer.
bool recording_check_quickly(struct recording *recording, struct error *error);

// Sets an error that says that the entry is damaged, and returns false.
bool recording_damaged(int64_t id, struct error *error);
