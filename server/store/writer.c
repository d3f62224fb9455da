#include "store/writer.h"

#include "shared/geometry/geometry.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum {
    WAITING_LIMIT_BYTES = 256 << 20,
};

struct writer_job {
    uint64_t number;
    struct journal_entry entry;
    time_array collisions;
};

typedef ARRAY(struct writer_job) writer_jobs;

struct writer {
    struct database *database;
    struct writer_options options;
    // Both statements are NULL until the first transaction has been committed.
    sqlite3_stmt *add_entry;
    sqlite3_stmt *add_collision;
    pthread_t thread;

    // The mutex guards all the fields below it.
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    writer_jobs waiting;
    size_t waiting_bytes;
    uint64_t last_number;
    bool closing;
    struct writer_status status;
    struct error failure;
};

static bool step(struct writer *writer, sqlite3_stmt *statement, struct error *error)
{
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(writer->database, error);
    sqlite3_reset(statement);
    return done;
}

// Deletes old history. What remains begins with a checkpoint, and covers at least `keep_ms`.
static bool trim(struct writer *writer, int64_t now_ms, struct error *error)
{
    static const char *const deletions[] = {
        "DELETE FROM collisions WHERE time_ms < (SELECT time_ms FROM journal WHERE id = ?)",
        "DELETE FROM levels WHERE id < (SELECT level FROM journal WHERE id = ?)",
        "DELETE FROM journal WHERE id < ?",
    };
    int64_t first = 0;
    int64_t nothing = 0;
    bool done =
        database_last_checkpoint(writer->database, now_ms - writer->options.keep_ms, &first, error);
    for (size_t i = 0; done && i < COUNT_OF(deletions); i++) {
        done = database_query_int(writer->database, deletions[i], first, &nothing, error);
    }
    return done && database_exec(writer->database, "PRAGMA incremental_vacuum", error);
}

static bool insert(struct writer *writer, const struct writer_job *job, struct error *error)
{
    const struct journal_entry *entry = &job->entry;
    if (entry->data.count == 0) {
        return error_set(error, "there is more to store than the disk can take");
    }
    sqlite3_bind_int64(writer->add_entry, 1, entry->kind);
    sqlite3_bind_int64(writer->add_entry, 2, entry->time_ms);
    sqlite3_bind_int64(writer->add_entry, 3, entry->level);
    bool done =
        database_bind_blob(writer->database, writer->add_entry, 4, bytes_of(&entry->data), error) &&
        step(writer, writer->add_entry, error);
    for (size_t i = 0; done && i < job->collisions.count; i++) {
        sqlite3_bind_int64(writer->add_collision, 1, job->collisions.items[i]);
        done = step(writer, writer->add_collision, error);
    }
    return done && (entry->kind == ENTRY_RECORDS || writer->options.keep_ms <= 0 ||
                    trim(writer, entry->time_ms, error));
}

static bool store_level(struct writer *writer, struct error *error)
{
    const struct writer_level *level = &writer->options.level;
    sqlite3_stmt *statement = database_prepare(
        writer->database, "INSERT INTO levels (id, name, data) VALUES (?, ?, ?)", error);
    if (!statement) {
        return false;
    }
    sqlite3_bind_int64(statement, 1, level->id);
    sqlite3_bind_text(statement, 2, level->name, -1, SQLITE_STATIC);
    bool stored =
        database_bind_blob(writer->database, statement, 3, bytes_of(&level->data), error) &&
        step(writer, statement, error);
    sqlite3_finalize(statement);
    return stored;
}

static bool begin_first(struct writer *writer, struct error *error)
{
    struct database *database = writer->database;
    if (!database_begin_first(database, error)) {
        return false;
    }
    writer->add_entry = database_prepare(
        database, "INSERT INTO journal (kind, time_ms, level, data) VALUES (?, ?, nullif(?, 0), ?)",
        error);
    writer->add_collision =
        database_prepare(database, "INSERT OR IGNORE INTO collisions (time_ms) VALUES (?)", error);
    return writer->add_entry && writer->add_collision &&
           (writer->options.level.data.count == 0 || store_level(writer, error));
}

static void finalize_statements(struct writer *writer)
{
    sqlite3_finalize(writer->add_entry);
    sqlite3_finalize(writer->add_collision);
    writer->add_entry = NULL;
    writer->add_collision = NULL;
}

static bool try_commit(struct writer *writer, const struct writer_job *jobs, size_t count,
                       struct error *error)
{
    bool is_first = !writer->add_entry;
    bool done = is_first ? begin_first(writer, error)
                         : database_check_in_place(writer->database, error) &&
                               database_exec(writer->database, "BEGIN IMMEDIATE", error);
    for (size_t i = 0; done && i < count; i++) {
        done = insert(writer, &jobs[i], error);
    }
    if (done && database_exec(writer->database, "COMMIT", error)) {
        ARRAY_FREE(writer->options.level.data);
        return true;
    }
    sqlite3_exec(writer->database->sqlite, "ROLLBACK", NULL, NULL, NULL);
    if (is_first) {
        finalize_statements(writer);
    }
    return false;
}

static bool commit(struct writer *writer, const struct writer_job *jobs, size_t count,
                   struct error *error)
{
    if (try_commit(writer, jobs, count, error)) {
        return true;
    }
    // The WAL holds many copies of a page, so merging it into the file may free enough room.
    sqlite3_exec(writer->database->sqlite, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, NULL, NULL);
    return try_commit(writer, jobs, count, error);
}

static void write_jobs(struct writer *writer, const writer_jobs *jobs, struct writer_status *status,
                       struct error *failure)
{
    size_t first = 0;
    while (status->lost > status->stored && first < jobs->count &&
           jobs->items[first].entry.kind != ENTRY_START) {
        status->lost = jobs->items[first++].number;
    }
    if (first == jobs->count) {
        return;
    }
    bool done = commit(writer, jobs->items + first, jobs->count - first, failure);
    *(done ? &status->stored : &status->lost) = ARRAY_LAST(*jobs).number;
}

static void *run_thread(void *context)
{
    struct writer *writer = context;
    pthread_mutex_lock(&writer->mutex);
    struct writer_status status = writer->status;
    struct error failure = writer->failure;
    while (writer->waiting.count > 0 || !writer->closing) {
        if (writer->waiting.count == 0) {
            pthread_cond_wait(&writer->wake, &writer->mutex);
            continue;
        }
        writer_jobs jobs = writer->waiting;
        writer->waiting = (writer_jobs){0};
        writer->waiting_bytes = 0;
        pthread_mutex_unlock(&writer->mutex);
        write_jobs(writer, &jobs, &status, &failure);
        for (size_t i = 0; i < jobs.count; i++) {
            ARRAY_FREE(jobs.items[i].entry.data);
            ARRAY_FREE(jobs.items[i].collisions);
        }
        ARRAY_FREE(jobs);
        pthread_mutex_lock(&writer->mutex);
        writer->status = status;
        writer->failure = failure;
    }
    pthread_mutex_unlock(&writer->mutex);
    return NULL;
}

// The thread blocks all signals, so that they reach the event loop.
static bool start_thread(struct writer *writer, struct error *error)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&writer->thread, NULL, run_thread, writer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure == 0 || error_set(error, "cannot start a thread: %s", strerror(failure));
}

static void free_writer(struct writer *writer)
{
    finalize_statements(writer);
    ARRAY_FREE(writer->options.level.data);
    pthread_mutex_destroy(&writer->mutex);
    pthread_cond_destroy(&writer->wake);
    free(writer);
}

struct writer *writer_create(struct database *database, struct journal_entry first,
                             struct writer_options options, struct error *error)
{
    assert(first.kind == ENTRY_START);
    struct writer *writer = memory_alloc(1, sizeof *writer);
    writer->database = database;
    writer->options = options;
    writer->last_number = WRITER_FIRST_ENTRY;
    pthread_mutex_init(&writer->mutex, NULL);
    pthread_cond_init(&writer->wake, NULL);
    bool stored = commit(writer, &(struct writer_job){.entry = first}, 1, &writer->failure);
    ARRAY_FREE(first.data);
    *(stored ? &writer->status.stored : &writer->status.lost) = WRITER_FIRST_ENTRY;
    bool may_go_on = stored || database->is_full || error_set(error, "%s", writer->failure.text);
    if (!may_go_on || !start_thread(writer, error)) {
        free_writer(writer);
        return NULL;
    }
    return writer;
}

bool writer_destroy(struct writer *writer, struct error *error)
{
    pthread_mutex_lock(&writer->mutex);
    writer->closing = true;
    pthread_cond_signal(&writer->wake);
    pthread_mutex_unlock(&writer->mutex);
    pthread_join(writer->thread, NULL);
    bool stored = writer->status.stored >= writer->status.lost;
    *error = writer->failure;
    free_writer(writer);
    return stored;
}

uint64_t writer_add(struct writer *writer, struct journal_entry entry, time_array collisions)
{
    pthread_mutex_lock(&writer->mutex);
    if (writer->waiting_bytes > WAITING_LIMIT_BYTES) {
        ARRAY_FREE(entry.data);
    }
    uint64_t number = ++writer->last_number;
    writer->waiting_bytes += entry.data.count;
    ARRAY_PUSH(writer->waiting, (struct writer_job){number, entry, collisions});
    pthread_mutex_unlock(&writer->mutex);
    pthread_cond_signal(&writer->wake);
    return number;
}

struct writer_status writer_status(struct writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    struct writer_status status = writer->status;
    pthread_mutex_unlock(&writer->mutex);
    return status;
}

struct error writer_failure(struct writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    struct error failure = writer->failure;
    pthread_mutex_unlock(&writer->mutex);
    return failure;
}
