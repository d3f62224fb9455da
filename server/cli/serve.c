// `wend serve`: serves a world until a signal stops it.
#include "cli/access.h"
#include "cli/commands.h"
#include "cli/listen.h"
#include "shared/cli/output.h"

static const char COMMAND[] = "wend serve";

int command_serve(int argc, char **argv)
{
    const char *world_path = NULL;
    struct listener listener;
    struct cli_option options[2 + LISTEN_OPTION_COUNT + ACCESS_OPTION_COUNT] = {
        {"WORLD", .help = "a world file, or a level file", .text = &world_path, .required = true},
        BAKE_PLANNER_OPTION(&listener.planner),
    };
    listener_init(&listener, options + 2);
    struct access access;
    access_init(&access, options + COUNT_OF(options) - ACCESS_OPTION_COUNT);
    struct cli_usage usage = {COMMAND, "Serves a world to clients, until SIGINT or SIGTERM.",
                              options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct error error;
    if (!access_load(&access, &error)) {
        return output_failure(COMMAND, &error);
    }
    listener.policy = access.policy;
    struct world *world = bake_load_world(COMMAND, world_path, &error);
    if (!world) {
        return output_failure(COMMAND, &error);
    }
    if (listener_start(&listener, world, world_path, &error)) {
        server_run(listener.server, NULL, NULL);
    } else {
        status = output_failure(COMMAND, &error);
    }
    listener_finish(&listener);
    world_destroy(world);
    return status;
}
