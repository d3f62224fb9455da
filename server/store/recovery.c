#include "store/recovery.h"

#include "sim/state/restore.h"
#include "sim/state/stranded.h"
#include "store/level.h"
#include "store/level_upgrade.h"

#include <assert.h>

enum {
    // Reading all of a larger file would delay the start, so it gets only the quick check.
    CHECK_LIMIT_BYTES = 32 << 20,
    // The clock skips this much at a restart, since clients may have seen later times than were
    // stored.
    RESTART_PAUSE_MS = 1000,
};

static bool check_file(struct recording *recording, struct error *error)
{
    int64_t pages = 0;
    int64_t page_bytes = 0;
    return database_query_int(recording->database, "PRAGMA page_count", 0, &pages, error) &&
           database_query_int(recording->database, "PRAGMA page_size", 0, &page_bytes, error) &&
           (pages * page_bytes > CHECK_LIMIT_BYTES ? recording_check_quickly(recording, error)
                                                   : recording_check(recording, error));
}

// Encodes the stored level again, so that fields added by a later release do not count as a change.
static bool is_same_level(const struct world *stored, const byte_array *served)
{
    byte_array bytes = {0};
    bool same = level_encode(stored, &bytes) && bytes_equal(bytes_of(&bytes), bytes_of(served));
    ARRAY_FREE(bytes);
    return same;
}

// Compares the level in a file of version 1 with the one to be served. A copy is upgraded, because
// the last run's state refers to the level as it was.
static bool matches_after_upgrade(const struct world *stored, const struct world *served,
                                  const byte_array *served_bytes, struct error *change)
{
    byte_array bytes = {0};
    struct world *copy = level_encode(stored, &bytes) ? level_decode(bytes_of(&bytes)) : NULL;
    ARRAY_FREE(bytes);
    assert(copy);
    level_upgrade(copy, served);
    bool same = is_same_level(copy, served_bytes);
    if (!same) {
        level_describe_change(copy, served, change);
    }
    world_destroy(copy);
    return same;
}

static bool was_misread(const struct world *world)
{
    bool found = false;
    for (size_t i = 0; i < world->ground.count; i++) {
        found = found || (world->ground.items[i].mesh && world->ground.items[i].mesh->was_misread);
    }
    for (size_t i = 0; i < world->models.count; i++) {
        found = found || world->models.items[i].was_misread;
    }
    return found;
}

// Empties `new_level` if the file has that level already.
static bool check_level(struct recovery *recovery, const struct world *world,
                        const struct recorder_options *options, struct error *error)
{
    const struct world *stored = recovery->playback.level.world;
    struct error change;
    if (!stored->had_voxel_ground && is_same_level(stored, &recovery->new_level)) {
        ARRAY_FREE(recovery->new_level);
        return true;
    }
    if (options->takes_new_level) {
        return true;
    }
    if (recovery->recording.database->opened_version > 1) {
        level_describe_change(stored, world, &change);
    } else if (matches_after_upgrade(stored, world, &recovery->new_level, &change)) {
        recovery->is_roughly_compared = was_misread(world);
        return true;
    }
    return error_set(
        error,
        "the world has changed, first in this: %s. The level that is stored here came "
        "from %s. Add --new-level to keep the edits and the players on the level of %s, "
        "or give another --db",
        change.text, recovery->playback.level.name, options->level_name);
}

bool recovery_init(struct recovery *recovery, struct database *database, const struct world *world,
                   const struct recorder_options *options, struct error *error)
{
    *recovery = (struct recovery){.playback.recording = &recovery->recording};
    if (!level_encode(world, &recovery->new_level)) {
        return error_set(error, "the level is beyond what can be stored");
    }
    if (database->is_new) {
        return true;
    }
    if (!recording_init(&recovery->recording, database, error) ||
        !check_file(&recovery->recording, error) ||
        !database_query_int(database, "SELECT max(id) FROM levels", 0, &recovery->last_level,
                            error) ||
        !playback_seek(&recovery->playback, recovery->recording.end_ms, error)) {
        return false;
    }
    if (options->epoch_ms != 0 && options->epoch_ms != recovery->playback.header.epoch_ms) {
        return error_set(error, "it holds a world other than this cluster's, so give another --db");
    }
    if (options->epoch_ms == 0 && recovery->playback.header.epoch_ms != 0 &&
        !options->takes_new_level) {
        return error_set(error, "it is the recording of a cluster's node. Add --nats, or "
                                "--new-level to go on alone with its edits");
    }
    return check_level(recovery, world, options, error);
}

bool recovery_check_upgrade(const struct world *world, const struct recorder_options *options,
                            struct error *error)
{
    struct database database;
    struct recovery recovery = {.playback.recording = &recovery.recording};
    struct error ignored;
    bool is_comparable = database_open_to_read(&database, options->path, &ignored) &&
                         database.opened_version == 1 &&
                         recording_init(&recovery.recording, &database, &ignored) &&
                         playback_seek(&recovery.playback, recovery.recording.end_ms, &ignored) &&
                         level_encode(world, &recovery.new_level);
    bool fits = !is_comparable || check_level(&recovery, world, options, error) ||
                error_prefix(error, "%s", options->path);
    recovery_finish(&recovery);
    database_close(&database);
    return fits;
}

void recovery_finish(struct recovery *recovery)
{
    playback_finish(&recovery->playback);
    recording_finish(&recovery->recording);
    ARRAY_FREE(recovery->new_level);
}

int64_t recovery_start_ms(const struct recovery *recovery, const struct recorder_options *options)
{
    if (options->epoch_ms != 0) {
        return max_i64(options->start_ms, recovery->recording.end_ms);
    }
    return recovery->playback.replayed_state ? recovery->recording.end_ms + RESTART_PAUSE_MS : 0;
}

static void warn_of_loss(void *context, size_t count, const char *cause)
{
    const struct recorder_options *options = context;
    struct error warning;
    if (count == 1) {
        error_set(&warning, "an edit does not fit the new level, and is left out: %s", cause);
    } else {
        error_set(&warning, "%zu edits do not fit the new level, and are left out; the first is %s",
                  count, cause);
    }
    options->warn(warning.text);
}

static void warn_of_lost_characters(void *context, size_t count)
{
    const struct recorder_options *options = context;
    struct error warning;
    error_set(&warning,
              "there is nowhere to stand for %zu of the hosts' characters, which are left out",
              count);
    options->warn(warning.text);
}

bool recovery_resume(struct recovery *recovery, struct sim *sim,
                     const struct recorder_options *options, struct writer_level *level,
                     struct error *error)
{
    struct restore_options restore = {
        .crashed = !recovery->playback.stopped,
        .leave_out = options->takes_new_level ? warn_of_loss : NULL,
        .leave_out_characters = warn_of_lost_characters,
        .context = (void *)options,
    };
    if (options->epoch_ms == 0 &&
        !restore_run(sim, recovery->playback.replayed_state, restore, error)) {
        return error_prefix(error, "an edit that was made under --planner %s cannot be kept",
                            NAV_PLANNER_NAMES[recovery->playback.header.planner]);
    }
    const struct world *stored = recovery->playback.level.world;
    if (stored && stored->had_voxel_ground) {
        stranded_characters_move(sim, LEVEL_UPGRADE_OLD_CLIMB_MM);
    }
    if (recovery->is_roughly_compared) {
        options->warn("the last release read one of this level's mesh files differently, so the "
                      "stored level could only be compared roughly. The edits and the players are "
                      "kept on the level as it is now");
    }
    int64_t id =
        recovery->new_level.count > 0 ? recovery->last_level + 1 : recovery->playback.level.id;
    *level = (struct writer_level){id, options->level_name, recovery->new_level};
    recovery->new_level = (byte_array){0};
    return true;
}
