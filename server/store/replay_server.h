// Shows a recording to live peers, in place of a world. They all share one clock and one place in
// it, which those who may edit control.
#pragma once

#include "sim/hosting/driver.h"
#include "store/playback.h"

struct replay_server_options {
    int64_t from_ms;
    // As in the `clock` message. Unless it is 0, playing starts a moment after the first peer
    // comes.
    int32_t rate;
    // Tells the operator.
    void (*warn)(const char *text);
};

struct replay_server;

// The recording must outlive the result. Returns NULL on an error.
struct replay_server *replay_server_create(struct recording *recording,
                                           struct replay_server_options options,
                                           struct error *error);
// Accepts NULL.
void replay_server_destroy(struct replay_server *replay);

// Where it stands in the recording, with the level and the planner there.
const struct playback *replay_server_playback(const struct replay_server *replay);

// For one simulation, of that level.
struct sim_driver replay_server_driver(struct replay_server *replay);
