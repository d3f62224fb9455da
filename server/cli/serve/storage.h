// The options with which `wend serve` keeps its world in a file.
#pragma once

#include "cli/serve/listen.h"
#include "store/recorder.h"

enum {
    STORAGE_OPTION_COUNT = 3,
};

struct storage_config {
    struct recorder_options options;
    const char *keep;
    // The recorder is NULL without --db. The caller destroys it after the server.
    struct recorder *recorder;
};

// Sets the defaults, and fills in STORAGE_OPTION_COUNT options.
void storage_init(struct storage_config *storage, struct cli_option *options);

// Parses --keep, and fails if the options are invalid or conflict.
bool storage_check(struct storage_config *storage, bool in_cluster, struct error *error);

// With --db, opens the file and makes its recorder the listener's driver.
bool storage_open(struct storage_config *storage, struct listener *listener,
                  const struct world *world, const char *world_path, struct error *error);
