// Command lines, described by tables: a program's subcommands, and each one's options.
//
//     struct cli_option options[] = {
//         {"WORLD", .help = "a world file", .text = &world_path, .required = true},
//         {"--radius", "R", "in metres", .milli = &radius_mm, .max = RADIUS_LIMIT_MM},
//     };
//     struct cli_usage usage = {"wend check", "Validates a world.", options, COUNT_OF(options)};
//     int status = 0;
//     if (!cli_parse(&usage, argc, argv, &status)) {
//         return status;
//     }
#pragma once

#include "shared/cli/units.h"

enum cli_exit {
    CLI_EXIT_OK = 0,
    // The program worked and the answer is no: the goal was not reached, say.
    CLI_EXIT_NEGATIVE = 1,
    CLI_EXIT_ERROR = 2,
};

struct cli_option {
    // The name is like "--radius" for an option, or like "WORLD" for a positional argument.
    const char *name;
    // The help shows this placeholder for the value.
    const char *value_name;
    const char *help;

    // Set one of these six destinations. It keeps its value unless the option is given.
    bool *flag;
    const char **text;
    int32_t *integer;
    // This takes thousandths of what was typed, such as millimetres from metres.
    int32_t *milli;
    // The point's y is set to POINT_TOPMOST if the user types only "x,z".
    struct point3 *point;
    // This takes an index into `choices`.
    int *choice;

    // These bound the stored value of an `integer` or `milli`. A `max` of 0 means INT32_MAX.
    int32_t min;
    int32_t max;
    // The list ends with NULL.
    const char *const *choices;
    bool required;
    // Unless this is NULL, it is set to true when the option is given.
    bool *given;
};

struct cli_usage {
    // The name includes the program's, as in "wend path".
    const char *name;
    // The help prints this description, which may have several lines.
    const char *about;
    const struct cli_option *options;
    size_t option_count;
};

// `argv[0]` is the subcommand. Takes "--name value" and "--name=value". Returns false, with the
// exit status, if the command is not to run: it has then printed the help or an error.
bool cli_parse(const struct cli_usage *usage, int argc, char **argv, int *status);

// Reports a mistake in the command line, points to the help, and returns CLI_EXIT_ERROR.
int cli_misuse(const char *command, const char *cause);

struct cli_command {
    const char *name;
    // The program's help lists the command with this one line.
    const char *summary;
    // `argv[0]` is the subcommand. Returns the exit status.
    int (*run)(int argc, char **argv);
};

struct cli_program {
    const char *name;
    const char *about;
    const struct cli_command *commands;
    size_t command_count;
};

// Does all the work of `main`: it runs a subcommand, or answers --help, `help COMMAND` or
// --version. Returns the exit status, which is an error if the output could not be written.
int cli_main(const struct cli_program *program, int argc, char **argv);
