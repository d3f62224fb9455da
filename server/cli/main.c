#include "cli/commands.h"
#include "shared/cli/options.h"

static const struct cli_command commands[] = {
    {NULL, NULL, NULL},
};

int main(int argc, char **argv)
{
    const struct cli_program program = {
        .name = "wend",
        .about = "An authoritative multiplayer path server.",
        .commands = commands,
        .command_count = COUNT_OF(commands) - 1,
    };
    return cli_main(&program, argc, argv);
}
