// A recording as it is read: its span, its entries and its levels.
//
// A server may be writing the file meanwhile. A reader holds nothing up, and sees the recording as
// far as it went when it was opened. Errors here do not name the file.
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
    // The first entry is a checkpoint.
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

// Replaces the entry, reusing its data's memory.
bool recording_read(struct recording *recording, int64_t id, struct journal_entry *entry,
                    struct error *error);

// The id of the last checkpoint at or before a time, or else of the first.
bool recording_find_checkpoint(struct recording *recording, int64_t time_ms, int64_t *id,
                               struct error *error);

// The name and the world last as long as the recording.
bool recording_level(struct recording *recording, int64_t id, struct recorded_level *level,
                     struct error *error);

// Appends the times at which the server acted on a collision, in ascending order.
bool recording_collisions(struct recording *recording, time_array *times, struct error *error);

// Reads the whole file, and fails at the first sign of damage.
bool recording_check(struct recording *recording, struct error *error);
// Checks only the small tables, and the newest part of the journal against its index.
bool recording_check_quickly(struct recording *recording, struct error *error);

// Says that an entry makes no sense, and returns false.
bool recording_damaged(int64_t id, struct error *error);
