// The SQLite file: its schema, its version, and the compressed, checksummed blobs in its rows.
//
// Errors here give the cause, and leave naming the file to the caller.
#pragma once

#include "shared/base/bytes.h"
#include "shared/base/error.h"

#include <sqlite3.h>
#include <zstd.h>

// These numbers are stored in files, so they must not change.
enum entry_kind {
    ENTRY_RECORDS = 0,
    // A snapshot of the state that the earlier entries lead to.
    ENTRY_CHECKPOINT = 1,
    // A snapshot that does not follow from the earlier entries, because the server restarted or
    // recovered from a failed write.
    ENTRY_START = 2,
};

// A row of the journal table. Row ids are consecutive.
struct journal_entry {
    enum entry_kind kind;
    // The time of the entry's last record, or of its checkpoint.
    int64_t time_ms;
    // The id of a checkpoint's level, or 0 for ENTRY_RECORDS.
    int64_t level;
    byte_array data;
};

struct database {
    sqlite3 *sqlite;
    // The descriptor whose flock keeps a second server out, or -1 for a reader.
    int lock;
    // The file has no tables yet.
    bool is_new;
    // The version of the format that the file had when it was opened.
    int64_t opened_version;
    bool uses_wal;
    // The last failure may have come from a lack of room.
    bool is_full;
    // The disk had no room for SQLite's -shm file, so the database is in exclusive locking mode and
    // no other program can read it.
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

// Begins a run's first transaction: it turns on the write-ahead log (WAL) and durable commits, and
// migrates the schema. It may be called again after a failure and a rollback.
bool database_begin_first(struct database *database, struct error *error);

// Fails if the file or its WAL has been moved or deleted, since a restart would then not find it.
bool database_check_in_place(struct database *database, struct error *error);

bool database_exec(struct database *database, const char *sql, struct error *error);
// Returns NULL on an error.
sqlite3_stmt *database_prepare(struct database *database, const char *sql, struct error *error);
// Runs a statement that has at most one parameter. `result` receives the first column of the first
// row, or -1 if there is no row or the value is NULL.
bool database_query_int(struct database *database, const char *sql, int64_t parameter,
                        int64_t *result, struct error *error);
// Finds the id of the last checkpoint at or before a time, or -1 if there is none.
bool database_last_checkpoint(struct database *database, int64_t time_ms, int64_t *id,
                              struct error *error);
// Describes SQLite's last failure in `error`, updates `is_full`, and returns false.
bool database_fail(struct database *database, struct error *error);

// Compresses the data and binds it to a parameter. The binding is valid until the next call.
bool database_bind_blob(struct database *database, sqlite3_stmt *statement, int parameter,
                        struct bytes data, struct error *error);
// Decompresses a column into `data`, replacing its contents. Returns false if it is damaged.
bool database_read_blob(struct database *database, sqlite3_stmt *statement, int column,
                        byte_array *data);
