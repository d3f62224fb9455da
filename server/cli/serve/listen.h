// The options that say where to listen, and the steps that bake the level and start the server.
// `wend serve`, `wend demo` and `wend replay --serve` share them.
#pragma once

#include "cli/common/bake.h"
#include "net/server.h"
#include "shared/cli/options.h"

enum {
    LISTEN_OPTION_COUNT = 12,
};

struct listener {
    // The command's name, which begins each warning.
    const char *command;
    const char *bind;
    int32_t port;
    int32_t http_port;
    bool port_given;
    bool http_port_given;
    // If the default UDP port is taken, pick a free one.
    bool may_pick_free_port;
    bool open;
    bool allows_spectators;
    struct allowlist allowlist;
    struct policy policy;
    struct sim_driver driver;
    // An `enum nav_planner`.
    int planner;
    int32_t tick_rate_hz;
    int32_t view_range_mm;
    bool json;
    int log_level;
    bool log_json;

    // `bind` in dotted form.
    char address[16];
    struct bake bake;
    struct nav *nav;
    struct server *server;
};

// Sets the defaults, and fills in LISTEN_OPTION_COUNT options.
void listener_init(struct listener *listener, const char *command, struct cli_option *options);

// Calls cli_parse for a command with these options. With --log-json, everything that the command
// writes to standard error is JSON, including mistakes in the command line.
bool listener_parse(const struct cli_usage *usage, int argc, char **argv, int *status);

// Starts the server and prints its address. `world` must outlive it, and `path` is the world's
// file.
bool listener_start(struct listener *listener, const struct world *world, const char *path,
                    struct error *error);

// Returns the address at which a program on this machine can reach the started server.
const char *listener_local_host(const struct listener *listener);
// Call it whether or not the server started.
void listener_finish(struct listener *listener);
