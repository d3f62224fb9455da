// What may stand between a server and its simulation: a recorder, the player of a recording, or
// what shares the world with other servers.
#pragma once

#include "sim/hosting/session_store.h"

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
    // What is wrong, for /healthz, or NULL while nothing is. May be NULL.
    const char *(*trouble)(void *context);
    // NULL if the server keeps its sessions to itself.
    const struct session_store *session_store;
    // Carries out those of a peer's commands that the driver has delayed. May be NULL.
    void (*flush)(void *context, uint32_t peer);
};
