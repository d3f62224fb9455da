// What may stand between a server and its simulation: a recorder, or the player of a recording.
#pragma once

#include "sim/sim.h"

struct sim_driver {
    // In place of sim_create. The server destroys the result, and then calls nothing here.
    struct sim *(*create)(void *context, const struct world *world, struct nav *nav,
                          struct sim_options options, struct error *error);
    // In place of sim_apply, with times by the server's own clock, which starts at 0. It may answer
    // a request during a later call. `reset` for everyone says that the whole state was replaced.
    void (*apply)(void *context, const struct sim_input *input);
    // The world's time at a time of the server's clock.
    int64_t (*time_ms)(void *context, int64_t now_ms);
    // Emits what a peer must hear between `welcome` and its view. May be NULL.
    void (*greet)(void *context, uint32_t peer);
    void *context;
    // Why edits cannot be stored, or NULL while they can. May be NULL.
    const char *(*trouble)(void *context);
};
