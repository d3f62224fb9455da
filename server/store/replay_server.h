// Plays a recording to live peers, in place of a simulation. All peers see the same position in the
// recording, and those with the right to edit may pause, seek and skip.
#pragma once

#include "sim/hosting/driver.h"
#include "store/playback.h"

struct replay_server_options {
    int64_t from_ms;
    // The playback rate, where PROTO_RATE_ONE is real time and 0 is paused. Playback starts a
    // second after the first peer connects.
    int32_t rate;
    // Reports a problem to the operator.
    void (*warn)(const char *text);
};

struct replay_server;

// The recording must outlive the result. Returns NULL on an error.
struct replay_server *replay_server_create(struct recording *recording,
                                           struct replay_server_options options,
                                           struct error *error);
// Accepts NULL.
void replay_server_destroy(struct replay_server *replay);

// Returns the current position in the recording, with its level and planner.
const struct playback *replay_server_playback(const struct replay_server *replay);

// The driver creates only one simulation, whose world must be the playback's level.
struct sim_driver replay_server_driver(struct replay_server *replay);
