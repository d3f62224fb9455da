#include "store/recording.h"

#include "store/level.h"

#include <string.h>

enum {
    // The most rows that recording_check_quickly examines.
    QUICK_ROW_LIMIT = 2000,
    QUICK_COLLISION_LIMIT = 500 * 1000,
};

bool recording_damaged(int64_t id, struct error *error)
{
    return error_set(error, "the file is damaged: entry %lld of its journal cannot be read",
                     (long long)id);
}

static bool read_row(struct recording *recording, int64_t id, struct journal_entry *entry,
                     struct error *error)
{
    sqlite3_stmt *query = recording->entry_query;
    int status = sqlite3_step(query);
    if (status == SQLITE_DONE) {
        return error_set(error,
                         "entry %lld of its journal is missing: the file is damaged, or a "
                         "running server has trimmed it",
                         (long long)id);
    }
    if (status != SQLITE_ROW) {
        return database_fail(recording->database, error);
    }
    int64_t kind = sqlite3_column_int64(query, 0);
    entry->kind = (enum entry_kind)kind;
    entry->time_ms = sqlite3_column_int64(query, 1);
    entry->level = sqlite3_column_int64(query, 2);
    struct checkpoint_header header;
    bool intact =
        kind >= ENTRY_RECORDS && kind <= ENTRY_START && entry->time_ms >= 0 &&
        entry->time_ms <= MOTION_TIME_LIMIT_MS &&
        database_read_blob(recording->database, query, 3, &entry->data) &&
        (kind == ENTRY_RECORDS ? entry->level == 0 : checkpoint_read_header(entry, &header));
    return intact || recording_damaged(id, error);
}

bool recording_read(struct recording *recording, int64_t id, struct journal_entry *entry,
                    struct error *error)
{
    sqlite3_bind_int64(recording->entry_query, 1, id);
    bool read = read_row(recording, id, entry, error);
    sqlite3_reset(recording->entry_query);
    return read;
}

static bool find_span(struct recording *recording, struct journal_entry *entry, struct error *error)
{
    struct database *database = recording->database;
    if (!database_query_int(database, "SELECT min(id) FROM journal", 0, &recording->first_entry,
                            error) ||
        !database_query_int(database, "SELECT max(id) FROM journal", 0, &recording->last_entry,
                            error)) {
        return false;
    }
    if (recording->first_entry < 1 || recording->last_entry == INT64_MAX) {
        return error_set(error, "the file is damaged: its journal is missing");
    }
    if (!recording_read(recording, recording->last_entry, entry, error)) {
        return false;
    }
    recording->end_ms = entry->time_ms;
    if (!recording_read(recording, recording->first_entry, entry, error)) {
        return false;
    }
    recording->start_ms = entry->time_ms;
    return (entry->kind != ENTRY_RECORDS && recording->start_ms <= recording->end_ms) ||
           recording_damaged(recording->first_entry, error);
}

bool recording_init(struct recording *recording, struct database *database, struct error *error)
{
    *recording = (struct recording){.database = database};
    recording->entry_query = database_prepare(
        database, "SELECT kind, time_ms, level, data FROM journal WHERE id = ?", error);
    struct journal_entry entry = {0};
    bool found = recording->entry_query && find_span(recording, &entry, error);
    ARRAY_FREE(entry.data);
    return found;
}

void recording_finish(struct recording *recording)
{
    sqlite3_finalize(recording->entry_query);
    for (size_t i = 0; i < recording->levels.count; i++) {
        free(recording->levels.items[i].name);
        world_destroy(recording->levels.items[i].world);
    }
    ARRAY_FREE(recording->levels);
    *recording = (struct recording){0};
}

bool recording_find_checkpoint(struct recording *recording, int64_t time_ms, int64_t *id,
                               struct error *error)
{
    bool asked = database_last_checkpoint(recording->database, min_i64(time_ms, recording->end_ms),
                                          id, error);
    *id = max_i64(*id, recording->first_entry);
    return asked;
}

static bool read_level(struct database *database, sqlite3_stmt *query, struct recorded_level *level,
                       struct error *error)
{
    sqlite3_bind_int64(query, 1, level->id);
    int status = sqlite3_step(query);
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        return database_fail(database, error);
    }
    byte_array data = {0};
    if (status == SQLITE_ROW && database_read_blob(database, query, 1, &data)) {
        level->world = level_decode(bytes_of(&data));
    }
    ARRAY_FREE(data);
    if (!level->world) {
        return error_set(error, "the file is damaged: its level cannot be read");
    }
    const char *name = (const char *)sqlite3_column_text(query, 0);
    level->name = memory_copy_text(name ? name : "");
    return true;
}

bool recording_level(struct recording *recording, int64_t id, struct recorded_level *level,
                     struct error *error)
{
    for (size_t i = 0; i < recording->levels.count; i++) {
        if (recording->levels.items[i].id == id) {
            *level = recording->levels.items[i];
            return true;
        }
    }
    *level = (struct recorded_level){.id = id};
    sqlite3_stmt *query =
        database_prepare(recording->database, "SELECT name, data FROM levels WHERE id = ?", error);
    bool read = query && read_level(recording->database, query, level, error);
    sqlite3_finalize(query);
    if (read) {
        ARRAY_PUSH(recording->levels, *level);
    }
    return read;
}

bool recording_collisions(struct recording *recording, time_array *times, struct error *error)
{
    sqlite3_stmt *query = database_prepare(
        recording->database,
        "SELECT time_ms FROM collisions WHERE time_ms BETWEEN ? AND ? ORDER BY time_ms", error);
    if (!query) {
        return false;
    }
    sqlite3_bind_int64(query, 1, recording->start_ms);
    sqlite3_bind_int64(query, 2, recording->end_ms);
    int status = 0;
    while ((status = sqlite3_step(query)) == SQLITE_ROW) {
        int64_t time_ms = sqlite3_column_int64(query, 0);
        ARRAY_PUSH(*times, clamp_i64(time_ms, recording->start_ms, recording->end_ms));
    }
    bool read = status == SQLITE_DONE || database_fail(recording->database, error);
    sqlite3_finalize(query);
    return read;
}

static bool check_pages(struct database *database, const char *pragma, struct error *error)
{
    sqlite3_stmt *query = database_prepare(database, pragma, error);
    bool intact = query && (sqlite3_step(query) == SQLITE_ROW || database_fail(database, error));
    const char *finding = intact ? (const char *)sqlite3_column_text(query, 0) : NULL;
    if (finding && strcmp(finding, "ok") != 0) {
        const char *last_line = strrchr(finding, '\n');
        intact = error_set(error, "the file is damaged: %s", last_line ? last_line + 1 : finding);
    }
    sqlite3_finalize(query);
    return intact;
}

// Compares the index of checkpoints with the newest `rows` rows of the journal, or with all if
// `rows` is negative. SQLite's own check reads the whole journal, and in 3.46 it misses index
// entries that have no row.
static bool check_checkpoints(struct database *database, int64_t rows, struct error *error)
{
    static const char *const searches[] = {
        "SELECT 1 FROM (SELECT id, time_ms FROM journal INDEXED BY checkpoints WHERE kind <> 0"
        " ORDER BY time_ms DESC LIMIT ?) AS listed WHERE NOT EXISTS (SELECT 1 FROM journal"
        " NOT INDEXED WHERE id = listed.id AND time_ms = listed.time_ms AND kind <> 0)",
        "SELECT 1 FROM (SELECT id, kind, time_ms FROM journal ORDER BY id DESC LIMIT ?) AS stored"
        " WHERE stored.kind <> 0 AND NOT EXISTS (SELECT 1 FROM journal INDEXED BY checkpoints"
        " WHERE kind <> 0 AND time_ms = stored.time_ms AND id = stored.id)",
    };
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        int64_t found = 0;
        if (!database_query_int(database, searches[i], rows, &found, error)) {
            return false;
        }
        if (found > 0) {
            return error_set(error, "the file is damaged: index checkpoints does not match the "
                                    "journal");
        }
    }
    return true;
}

bool recording_check_quickly(struct recording *recording, struct error *error)
{
    struct database *database = recording->database;
    int64_t collisions = 0;
    // The list of free pages is checked along with the schema.
    return check_pages(database, "PRAGMA integrity_check(sqlite_master)", error) &&
           check_pages(database, "PRAGMA integrity_check(levels)", error) &&
           database_query_int(database, "SELECT count(*) FROM (SELECT 1 FROM collisions LIMIT ?)",
                              QUICK_COLLISION_LIMIT, &collisions, error) &&
           (collisions == QUICK_COLLISION_LIMIT ||
            check_pages(database, "PRAGMA integrity_check(collisions)", error)) &&
           check_checkpoints(database, QUICK_ROW_LIMIT, error);
}

bool recording_check(struct recording *recording, struct error *error)
{
    struct journal_entry entry = {0};
    bool intact = check_pages(recording->database, "PRAGMA integrity_check(1)", error) &&
                  check_checkpoints(recording->database, -1, error);
    for (int64_t id = recording->first_entry; intact && id <= recording->last_entry; id++) {
        intact = recording_read(recording, id, &entry, error);
    }
    ARRAY_FREE(entry.data);
    return intact;
}
