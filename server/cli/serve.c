// `wend serve`: serves a world until a signal stops it.
#include "cli/commands.h"
#include "cli/serve/access.h"
#include "cli/serve/listen.h"
#include "cli/serve/node.h"
#include "cli/serve/storage.h"
#include "shared/cli/files.h"
#include "shared/cli/output.h"

static const char COMMAND[] = "wend serve";

int command_serve(int argc, char **argv)
{
    const char *world_path = NULL;
    struct listener listener;
    struct cli_option options[2 + STORAGE_OPTION_COUNT + LISTEN_OPTION_COUNT + ACCESS_OPTION_COUNT +
                              NODE_OPTION_COUNT] = {
        {"WORLD", .help = "a world file, or a level file", .text = &world_path, .required = true},
        BAKE_PLANNER_OPTION(&listener.planner),
    };
    struct storage_config storage;
    storage_init(&storage, options + 2);
    listener_init(&listener, COMMAND, options + 2 + STORAGE_OPTION_COUNT);
    struct access_config access;
    access_init(&access, options + 2 + STORAGE_OPTION_COUNT + LISTEN_OPTION_COUNT);
    struct node_config node;
    node_init(&node, options + COUNT_OF(options) - NODE_OPTION_COUNT);
    struct cli_usage usage = {COMMAND,
                              "Serves a world to clients, until SIGINT or SIGTERM.\n\n"
                              "Example: wend serve town.json --db town.db",
                              options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!listener_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct error error;
    if (!storage_check(&storage, node.options.nats.urls != NULL, &error) ||
        !node_check(&node, &listener, &error)) {
        return cli_misuse(COMMAND, error.text);
    }
    if (file_is_database(world_path)) {
        error_set(&error,
                  "%s is a database, not a world. Go on from it with `wend serve WORLD --db FILE`, "
                  "or play it with `wend replay FILE --serve`",
                  world_path);
        return output_failure(COMMAND, &error);
    }
    if (!access_load(&access, &error)) {
        return output_failure(COMMAND, &error);
    }
    listener.policy = access.policy;
    struct world *world = bake_load_world(COMMAND, world_path, &error);
    if (!world) {
        return output_failure(COMMAND, &error);
    }
    storage.options.level_name = file_base_name(world_path);
    bool opened = node_open(&node, &listener, &storage, world, &error) &&
                  storage_open(&storage, &listener, world, world_path, &error);
    if (opened && node.cluster) {
        listener.driver = cluster_driver(node.cluster, listener.driver);
    }
    if (opened && listener_start(&listener, world, world_path, &error)) {
        server_run(listener.server, NULL, NULL);
    } else {
        status = output_failure(COMMAND, &error);
    }
    listener_finish(&listener);
    if (!cluster_destroy(node.cluster, &error)) {
        status = output_failure(COMMAND, &error);
    }
    if (!recorder_destroy(storage.recorder, &error)) {
        status = output_failure(COMMAND, &error);
    }
    world_destroy(world);
    return status;
}
