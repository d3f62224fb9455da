#include "store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    // The ASCII bytes of "Wend".
    APPLICATION_ID = 0x57656E64,
    BUSY_MS = 2000,
    BLOB_LIMIT_BYTES = 1 << 30,
    SQL_SIZE = 128,
};

// Element i migrates the format from version i to version i + 1. A read-only program cannot migrate
// a file, so each migration must leave the older data readable as it is.
static const char *const MIGRATIONS[] = {
    "CREATE TABLE levels (id INTEGER PRIMARY KEY, name TEXT NOT NULL, data BLOB NOT NULL);"
    "CREATE TABLE journal (id INTEGER PRIMARY KEY, kind INTEGER NOT NULL,"
    " time_ms INTEGER NOT NULL, level INTEGER REFERENCES levels, data BLOB NOT NULL);"
    "CREATE INDEX checkpoints ON journal (time_ms) WHERE kind <> 0;"
    "CREATE TABLE collisions (time_ms INTEGER PRIMARY KEY);",
    // Version 2 has the same tables, but its levels may hold a kind of ground that 1 lacks.
    "",
};

static const int64_t FORMAT_VERSION = COUNT_OF(MIGRATIONS);

bool database_fail(struct database *database, struct error *error)
{
    const char *cause = sqlite3_errmsg(database->sqlite);
    int system_error = sqlite3_system_errno(database->sqlite);
    int code = sqlite3_errcode(database->sqlite) & UINT8_MAX;
    // SQLite calls it an I/O error to go over a quota or a limit on a file's size.
    database->is_full =
        code == SQLITE_FULL || code == SQLITE_IOERR ||
        (code == SQLITE_CANTOPEN && (system_error == ENOSPC || system_error == EDQUOT));
    switch (code) {
    case SQLITE_NOTADB:
        return error_set(error, "it is not a Wend recording, or its beginning is damaged");
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
        return error_set(error, "the file is damaged: %s", cause);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return system_error ? error_set(error, "%s (%s)", cause, strerror(system_error))
                            : error_set(error, "%s", cause);
    default:
        return error_set(error, "%s", cause);
    }
}

bool database_exec(struct database *database, const char *sql, struct error *error)
{
    return sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

sqlite3_stmt *database_prepare(struct database *database, const char *sql, struct error *error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database->sqlite, sql, -1, &statement, NULL) != SQLITE_OK) {
        database_fail(database, error);
    }
    return statement;
}

bool database_query_int(struct database *database, const char *sql, int64_t parameter,
                        int64_t *result, struct error *error)
{
    sqlite3_stmt *statement = database_prepare(database, sql, error);
    *result = -1;
    if (!statement) {
        return false;
    }
    if (sqlite3_bind_parameter_count(statement) > 0) {
        sqlite3_bind_int64(statement, 1, parameter);
    }
    int status = sqlite3_step(statement);
    if (status == SQLITE_ROW && sqlite3_column_type(statement, 0) != SQLITE_NULL) {
        *result = sqlite3_column_int64(statement, 0);
    }
    bool done = status == SQLITE_ROW || status == SQLITE_DONE || database_fail(database, error);
    sqlite3_finalize(statement);
    return done;
}

bool database_last_checkpoint(struct database *database, int64_t time_ms, int64_t *id,
                              struct error *error)
{
    return database_query_int(database,
                              "SELECT id FROM journal WHERE kind <> 0 AND time_ms <= ?"
                              " ORDER BY time_ms DESC, id DESC LIMIT 1",
                              time_ms, id, error);
}

static bool check_format(struct database *database, struct error *error)
{
    int64_t application = 0;
    int64_t version = 0;
    int64_t tables = 0;
    if (!database_query_int(database, "PRAGMA application_id", 0, &application, error) ||
        !database_query_int(database, "PRAGMA user_version", 0, &version, error) ||
        !database_query_int(database, "SELECT count(*) FROM sqlite_master", 0, &tables, error)) {
        return false;
    }
    database->opened_version = version;
    database->is_new = application == 0 && version == 0 && tables == 0;
    if (!database->is_new && (application != APPLICATION_ID || version < 1)) {
        return error_set(error, "it is an SQLite file, but not a Wend recording");
    }
    return version <= FORMAT_VERSION ||
           error_set(error,
                     "its format is version %lld, from a newer release; Wend " WEND_VERSION
                     " reads up to version %lld",
                     (long long)version, (long long)FORMAT_VERSION);
}

static bool open_sqlite(struct database *database, const char *path, int flags, struct error *error)
{
    // SQLite gives names such as ":memory:" and "file:..." a meaning of their own.
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    int status = sqlite3_open_v2(plain, &database->sqlite, flags, NULL);
    sqlite3_free(plain);
    if (status != SQLITE_OK) {
        return database_fail(database, error);
    }
    // A recording is untrusted input, so its views and triggers must not run.
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_busy_timeout(database->sqlite, BUSY_MS);
    // Until the file has been accepted, the WAL beside it may belong to another database, so
    // closing must not merge that WAL into the file.
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return (!database->is_exclusive ||
            database_exec(database, "PRAGMA locking_mode = EXCLUSIVE", error)) &&
           check_format(database, error);
}

static bool check_regular(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return error_set(error, "%s", strerror(errno));
    }
    return S_ISREG(status.st_mode) || error_set(error, "it is not an ordinary file");
}

bool database_open_to_read(struct database *database, const char *path, struct error *error)
{
    *database = (struct database){.lock = -1};
    return check_regular(path, error) && open_sqlite(database, path, SQLITE_OPEN_READONLY, error) &&
           (!database->is_new || error_set(error, "it is empty, and holds no recording"));
}

bool database_open_to_write(struct database *database, const char *path, struct error *error)
{
    // Exceeding the limit on a file's size should fail the write, and not kill the process.
    signal(SIGXFSZ, SIG_IGN);
    *database = (struct database){.lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644)};
    if (database->lock < 0) {
        return error_set(error, "%s", strerror(errno));
    }
    // SQLite locks only during a transaction. This lock lasts until the database is closed.
    if (flock(database->lock, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? error_set(error, "it is in use by another server")
                                    : error_set(error, "cannot lock it: %s", strerror(errno));
    }
    if (!check_regular(path, error)) {
        return false;
    }
    bool opened = open_sqlite(database, path, SQLITE_OPEN_READWRITE, error);
    if (opened || !database->is_full) {
        return opened;
    }
    // SQLite indexes the WAL in the -shm file. In exclusive mode it keeps the index in memory.
    sqlite3_close(database->sqlite);
    database->is_exclusive = true;
    return open_sqlite(database, path, SQLITE_OPEN_READWRITE, error);
}

static bool has_moved(struct database *database)
{
    int moved = 0;
    sqlite3_file_control(database->sqlite, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

static bool check_unmoved(struct database *database, struct error *error)
{
    return !has_moved(database) || error_set(error, "the file has been deleted, moved or replaced");
}

// SQLite can leave exclusive locking mode only after it has left WAL mode.
static bool leave_exclusive_mode(struct database *database, struct error *error)
{
    database->is_exclusive =
        database->is_exclusive &&
        !database_exec(database, "PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL",
                       error);
    return !database->is_exclusive;
}

bool database_begin_first(struct database *database, struct error *error)
{
    int64_t version = 0;
    if (!check_unmoved(database, error) || !leave_exclusive_mode(database, error) ||
        (database->is_new && !database_exec(database, "PRAGMA auto_vacuum = INCREMENTAL", error)) ||
        !database_exec(database,
                       "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                       "PRAGMA journal_size_limit = 8388608; BEGIN IMMEDIATE",
                       error) ||
        !database_query_int(database, "PRAGMA user_version", 0, &version, error)) {
        return false;
    }
    database->uses_wal = true;
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    for (; version >= 0 && version < FORMAT_VERSION; version++) {
        char stamp[SQL_SIZE];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, (int)version + 1);
        if (!database_exec(database, MIGRATIONS[version], error) ||
            !database_exec(database, stamp, error)) {
            return false;
        }
    }
    return true;
}

bool database_check_in_place(struct database *database, struct error *error)
{
    if (!check_unmoved(database, error)) {
        return false;
    }
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(database->sqlite, "main"));
    return access(log, F_OK) == 0 ||
           error_set(error, "the file's -wal has been deleted or moved; restart the server");
}

void database_close(struct database *database)
{
    // Leaving WAL mode leaves a single file, which can be read on read-only media. This fails
    // harmlessly while a reader is open. If the file has moved, the WAL may be another database's.
    if (database->uses_wal && !has_moved(database)) {
        sqlite3_busy_timeout(database->sqlite, 0);
        sqlite3_exec(database->sqlite, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(database->sqlite);
    // Closing any descriptor of the file would drop SQLite's locks, so this comes last.
    if (database->lock >= 0) {
        close(database->lock);
    }
    ZSTD_freeCCtx(database->compressor);
    ZSTD_freeDCtx(database->decompressor);
    ARRAY_FREE(database->compressed);
}

bool database_bind_blob(struct database *database, sqlite3_stmt *statement, int parameter,
                        struct bytes data, struct error *error)
{
    if (data.size > BLOB_LIMIT_BYTES) {
        return error_set(error, "a level or a checkpoint may have at most 1 GiB");
    }
    if (!database->compressor) {
        database->compressor = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(database->compressor, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(database->compressor, ZSTD_c_checksumFlag, 1);
    }
    byte_array *compressed = &database->compressed;
    ARRAY_RESERVE(*compressed, ZSTD_compressBound(data.size));
    size_t size = ZSTD_compress2(database->compressor, compressed->items, compressed->capacity,
                                 data.data, data.size);
    if (ZSTD_isError(size)) {
        return error_set(error, "cannot compress: %s", ZSTD_getErrorName(size));
    }
    return sqlite3_bind_blob64(statement, parameter, compressed->items, size, SQLITE_STATIC) ==
               SQLITE_OK ||
           database_fail(database, error);
}

bool database_read_blob(struct database *database, sqlite3_stmt *statement, int column,
                        byte_array *data)
{
    const void *compressed = sqlite3_column_blob(statement, column);
    size_t compressed_size = (size_t)sqlite3_column_bytes(statement, column);
    unsigned long long size =
        compressed ? ZSTD_getFrameContentSize(compressed, compressed_size) : 0;
    data->count = 0;
    if (size == 0 || size > BLOB_LIMIT_BYTES) {
        return false;
    }
    if (!database->decompressor) {
        database->decompressor = ZSTD_createDCtx();
    }
    ARRAY_RESERVE(*data, size);
    if (ZSTD_decompressDCtx(database->decompressor, data->items, size, compressed,
                            compressed_size) != size) {
        return false;
    }
    data->count = size;
    return true;
}
