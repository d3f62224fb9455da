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
    // "--radius", or a name such as "WORLD" for an argument that is known by its position.
    const char *name;
    // What the help calls the value.
    const char *value_name;
    const char *help;

    // Set one of these. It keeps its value, the default, unless the option is given.
    bool *flag;
    const char **text;
    int32_t *integer;
    // Thousandths of what was typed: millimetres from metres, milliseconds from seconds.
    int32_t *milli;
    // Its y is POINT_TOPMOST for "x,z".
    struct point3 *point;
    // An index into `choices`.
    int *choice;

    // The range of an `integer` or `milli`, as stored. A `max` of 0 means INT32_MAX.
    int32_t min;
    int32_t max;
    // Ends with NULL.
    const char *const *choices;
    bool required;
    // If not NULL, set to true when the option is given.
    bool *given;
};

struct cli_usage {
    // "wend path"
    const char *name;
    // What the command does, for its help. May have several lines.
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
    // One line for the program's help.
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

// The whole of a `main`: runs a subcommand, or answers --help, `help COMMAND` or --version. Output
// that could not be written makes it an error.
int cli_main(const struct cli_program *program, int argc, char **argv);
