// Recovers a server's state from its file at startup: it checks the file, plays the last run to its
// end, and restores that state into the new simulation.
#pragma once

#include "store/playback.h"
#include "store/recorder.h"
#include "store/writer.h"

struct recovery {
    struct recording recording;
    // Positioned at the end of the last run. Its `replayed_state` is NULL if the file is new.
    struct playback playback;
    // The encoding of the level to be served, or empty if the file has that level already.
    byte_array new_level;
    // The highest id of a level in the file, or 0.
    int64_t last_level;
    // The file is of version 1, and its level could not be compared closely with the new one.
    bool is_roughly_compared;
};

// Fails if the file is damaged, or holds another level and the options do not allow for that. It
// writes nothing. Call recovery_finish whether or not it succeeds.
bool recovery_init(struct recovery *recovery, struct database *database, const struct world *world,
                   const struct recorder_options *options, struct error *error);
void recovery_finish(struct recovery *recovery);

// Fails if the file is of version 1 and recovery_init would refuse its level. Every other fault is
// left to recovery_init. A cluster that is being upgraded cannot check the level itself, so a node
// calls this before it joins.
bool recovery_check_upgrade(const struct world *world, const struct recorder_options *options,
                            struct error *error);

// Returns the time from which the world's clock continues.
int64_t recovery_start_ms(const struct recovery *recovery, const struct recorder_options *options);

// Restores the last run's state into a new simulation, and sets `level` to the level of the new
// run. The caller owns `level->data`.
bool recovery_resume(struct recovery *recovery, struct sim *sim,
                     const struct recorder_options *options, struct writer_level *level,
                     struct error *error);
