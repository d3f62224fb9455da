#include "client/cli/commands.h"
#include "shared/cli/options.h"

static const struct cli_command commands[] = {
    {"walk", "Join, walk to a point, and print each path on the way", command_walk},
    {"watch", "Print what happens in the world", command_watch},
    {"edit", "Put, move and remove objects, from JSON Lines", command_edit},
    {"script", "Host or play a game, with commands and events as JSON Lines", command_script},
    {"bots", "Run many players that wander, and sum up how they fared", command_bots},
    {"replay", "Pause, speed up or seek a recording that a server plays", command_replay},
};

int main(int argc, char **argv)
{
    const struct cli_program program = {
        .name = "wend-client",
        .about = "Talks to a running Wend server.",
        .commands = commands,
        .command_count = COUNT_OF(commands),
    };
    return cli_main(&program, argc, argv);
}
