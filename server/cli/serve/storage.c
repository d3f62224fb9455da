#include "cli/serve/storage.h"

#include "net/ops/log.h"

#include <string.h>

static void warn(const char *text)
{
    log_write(LOG_WARN, "%s", text);
}

void storage_init(struct storage_config *storage, struct cli_option *options)
{
    *storage = (struct storage_config){.options.warn = warn};
    const struct cli_option own[STORAGE_OPTION_COUNT] = {
        {"--db", "FILE", "keep the world in this file, and record all that happens",
         .text = &storage->options.path},
        {"--keep", "DURATION", "trim history that is older, such as 90s, 12h or 7d (default: none)",
         .text = &storage->keep},
        {"--new-level",
         .help = "if WORLD has changed, carry the stored edits and players over to it",
         .flag = &storage->options.takes_new_level},
    };
    memcpy(options, own, sizeof own);
}

bool storage_check(struct storage_config *storage, bool in_cluster, struct error *error)
{
    struct recorder_options *options = &storage->options;
    if (!options->path && (storage->keep || (options->takes_new_level && !in_cluster))) {
        return error_set(error, "%s",
                         storage->keep ? "--keep needs --db" : "--new-level needs --db or --nats");
    }
    if (storage->keep && !duration_parse(storage->keep, &options->keep_ms, error)) {
        return error_prefix(error, "--keep");
    }
    return !storage->keep || options->keep_ms > 0 ||
           error_set(error, "--keep must be above 0; leave it out to keep everything");
}

bool storage_open(struct storage_config *storage, struct listener *listener,
                  const struct world *world, const char *world_path, struct error *error)
{
    struct nav_choice choice;
    if (!storage->options.path) {
        return true;
    }
    if (!nav_choose(world, (enum nav_planner)listener->planner, &choice, error)) {
        return error_prefix(error, "%s", world_path);
    }
    storage->options.planner = choice.planner;
    storage->recorder = recorder_create(world, storage->options, error);
    if (storage->recorder) {
        listener->driver = recorder_driver(storage->recorder);
    }
    return storage->recorder != NULL;
}
