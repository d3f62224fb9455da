// The SQLite file: its schema, its version, and the compressed, checksummed blobs in its rows.
//
// Errors here give the cause, and leave naming the file to the caller.
#pragma once

#include "proto/bytes.h"
#include "shared/base/error.h"

#include <sqlite3.h>
#include <zstd.h>

// These numbers are stored.
enum entry_kind {
    ENTRY_RECORDS = 0,
    // The state that the entries before it lead to.
    ENTRY_CHECKPOINT = 1,
    // A checkpoint that does not follow from them: the server started, or its disk came back.
    ENTRY_START = 2,
};

// A row of the journal. Ids run on without a gap.
struct journal_entry {
    enum entry_kind kind;
    // That of its last record, or of the checkpoint.
    int64_t time_ms;
    // The level that a checkpoint is for.
    int64_t level;
    byte_array data;
};

struct database {
    sqlite3 *sqlite;
    // Holds the lock that keeps a second server out, or is -1.
    int lock;
    // It has no tables yet.
    bool is_new;
    bool uses_wal;
    // The last failure may have come from a lack of room.
    bool is_full;
    // There was no room for the -shm file, so no other program can read the database for now.
    bool is_exclusive;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    byte_array compressed;
};

// Both refuse a file that is not Wend's, or that has a newer format, and leave it untouched.
// Call database_close whether or not they succeed.
bool database_open_to_read(struct database *database, const char *path, struct error *error);
// Creates the file if there is none, and locks it.
bool database_open_to_write(struct database *database, const char *path, struct error *error);
void database_close(struct database *database);

// Makes commits durable, begins a transaction, and in that brings the schema up to date. It may be
// called again after a failure and a rollback.
bool database_begin_first(struct database *database, struct error *error);

// Fails if the file or its log is no longer where a restart would look for it.
bool database_check_in_place(struct database *database, struct error *error);

bool database_exec(struct database *database, const char *sql, struct error *error);
// Returns NULL on an error.
sqlite3_stmt *database_prepare(struct database *database, const char *sql, struct error *error);
// Runs a statement with one parameter or none. `result` is its first value, or -1 for no row or
// NULL.
bool database_query_int(struct database *database, const char *sql, int64_t parameter,
                        int64_t *result, struct error *error);
// The id of the last checkpoint at or before a time, or -1.
bool database_last_checkpoint(struct database *database, int64_t time_ms, int64_t *id,
                              struct error *error);
// Sets the cause of SQLite's last failure, and returns false.
bool database_fail(struct database *database, struct error *error);

// Compresses the data into a parameter, which holds until the next call.
bool database_bind_blob(struct database *database, sqlite3_stmt *statement, int parameter,
                        struct bytes data, struct error *error);
// Replaces `data`. Returns false if the column is damaged.
bool database_read_blob(struct database *database, sqlite3_stmt *statement, int column,
                        byte_array *data);
