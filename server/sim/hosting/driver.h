// A driver stands between a server and its simulation. The recorder, the replay server and a
// cluster's node are each a driver.
#pragma once

#include "sim/hosting/session_store.h"

struct sim_driver {
    // Replaces sim_create. The server destroys the result, and calls no driver function after that.
    struct sim *(*create)(void *context, const struct world *world, struct nav *nav,
                          struct sim_options options, struct error *error);
    // Replaces sim_apply. Times are by the server's clock, which starts at 0. A request may be
    // answered during a later call. A `reset` for everyone says that the whole state was replaced.
    void (*apply)(void *context, const struct sim_input *input);
    // Converts a time by the server's clock to the world's time.
    int64_t (*time_ms)(void *context, int64_t now_ms);
    // Emits the messages that a peer must get between `welcome` and its view. May be NULL.
    void (*emit_welcome)(void *context, uint32_t peer);
    void *context;
    // Returns what is wrong, for /healthz, or NULL if nothing is. May be NULL.
    const char *(*trouble)(void *context);
    // NULL unless the server shares its sessions with other servers.
    const struct session_store *session_store;
    // Carries out those of a peer's commands that the driver has delayed. May be NULL.
    void (*flush)(void *context, uint32_t peer);
};
