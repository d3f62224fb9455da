// How a server takes up its file: it finds where the last run ended, and opens the next one.
#pragma once

#include "store/playback.h"
#include "store/recorder.h"
#include "store/writer.h"

struct recovery {
    struct recording recording;
    // At the end of the last run. Its mirror is NULL if the file is new.
    struct playback playback;
    // The level to be served, as it is stored. It is empty if the file has that level already.
    byte_array new_level;
    // The highest id of a level in the file, or 0.
    int64_t last_level;
};

// Fails if the file is damaged, or holds another level and the options do not allow for that. It
// writes nothing. Call recovery_finish whether or not it succeeds.
bool recovery_init(struct recovery *recovery, struct database *database, const struct world *world,
                   const struct recorder_options *options, struct error *error);
void recovery_finish(struct recovery *recovery);

// When the world's clock goes on.
int64_t recovery_start_ms(const struct recovery *recovery, const struct recorder_options *options);

// Passes the last run's state to a simulation that has just been created, and says which level the
// next run is on. The caller owns that level's data.
bool recovery_resume(struct recovery *recovery, struct sim *sim,
                     const struct recorder_options *options, struct writer_level *level,
                     struct error *error);
