#include "cli/commands.h"
#include "shared/cli/options.h"

static const struct cli_command commands[] = {
    {"demo", "Serve a campus with bots, and show their replans", command_demo},
    {"serve", "Serve a world to clients", command_serve},
    {"replay", "List, check or play what a server has recorded", command_replay},
    {"path", "Plan one path, or a batch, without a server", command_path},
    {"check", "Validate a world, report on it and draw it", command_check},
    {"key", "Make a server's key", command_key},
    {"token", "Issue a token for joining a server", command_token},
    {"edit", "Edit a world's objects and graphs in a browser", command_edit},
};

int main(int argc, char **argv)
{
    const struct cli_program program = {
        .name = "wend",
        .about = "An authoritative multiplayer path server.",
        .commands = commands,
        .command_count = COUNT_OF(commands),
    };
    return cli_main(&program, argc, argv);
}
