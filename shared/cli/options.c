#include "shared/cli/options.h"

#include "shared/cli/output.h"
#include "shared/cli/suggest.h"

#include <string.h>

static bool is_positional(const struct cli_option *option)
{
    return option->name[0] != '-';
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int label_width(const struct cli_option *option)
{
    size_t value_width = option->value_name ? strlen(option->value_name) + 1 : 0;
    return (int)(strlen(option->name) + value_width);
}

static void print_label(const struct cli_option *option)
{
    printf("%s", option->name);
    if (option->value_name) {
        printf(" %s", option->value_name);
    }
}

static void print_help(const struct cli_usage *usage)
{
    int width = 0;
    printf("Usage: %s", usage->name);
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct cli_option *option = &usage->options[i];
        width = (int)max_i64(width, label_width(option));
        if (option->required) {
            printf(" ");
            print_label(option);
        } else if (is_positional(option)) {
            printf(" [%s]", option->name);
        }
    }
    printf(" [options]\n\n%s\n\n", usage->about);
    for (size_t i = 0; i < usage->option_count; i++) {
        const struct cli_option *option = &usage->options[i];
        printf("  ");
        print_label(option);
        printf("%*s  %s\n", width - label_width(option), "", option->help);
    }
}

static bool store_number(const struct cli_option *option, const char *value, struct error *error)
{
    int32_t max = option->max ? option->max : INT32_MAX;
    if (option->integer) {
        return integer_parse(value, option->min, max, option->integer, error);
    }
    double number = 0;
    return number_parse(value, &number, error) &&
           milli_from_number(number, option->min, max, option->milli, error);
}

static bool store_value(const struct cli_option *option, const char *value, struct error *error)
{
    if (value[0] == '\0') {
        return error_set(error, "the value is empty");
    }
    if (option->text) {
        *option->text = value;
        return true;
    }
    if (option->point) {
        return point_parse(value, option->point, error);
    }
    if (option->choice) {
        return suggest_find("value", value, option->choices, option->choice, error);
    }
    return store_number(option, value, error);
}

struct option_parser {
    const struct cli_usage *usage;
    char **arguments;
    int count;
    int next;
    // For each option, this says whether it has been given.
    bool *seen;
    struct error error;
};

static bool find_named(struct option_parser *parser, const char *argument, size_t *found)
{
    const struct cli_usage *usage = parser->usage;
    char *name = memory_copy_text(argument);
    name[strcspn(name, "=")] = '\0';
    ARRAY(const char *) names = {0};
    *found = usage->option_count;
    for (size_t i = 0; i < usage->option_count; i++) {
        if (strcmp(usage->options[i].name, name) == 0) {
            *found = i;
        } else if (!is_positional(&usage->options[i])) {
            ARRAY_PUSH(names, usage->options[i].name);
        }
    }
    ARRAY_PUSH(names, "--help");
    ARRAY_PUSH(names, NULL);
    bool known = *found < usage->option_count;
    if (!known) {
        suggest_unknown(&parser->error, "option", name, names.items);
    }
    ARRAY_FREE(names);
    free(name);
    return known;
}

static bool take_named(struct option_parser *parser, const char *argument)
{
    size_t index = 0;
    if (!find_named(parser, argument, &index)) {
        return false;
    }
    const struct cli_option *option = &parser->usage->options[index];
    const char *equals = strchr(argument, '=');
    if (parser->seen[index]) {
        return error_set(&parser->error, "%s is given twice", option->name);
    }
    parser->seen[index] = true;
    if (option->flag) {
        *option->flag = true;
        return !equals || error_set(&parser->error, "%s takes no value", option->name);
    }
    // A value may begin with one dash, as "-3,0,2" does, but two begin the next option.
    if (!equals &&
        (parser->next == parser->count || strncmp(parser->arguments[parser->next], "--", 2) == 0)) {
        return error_set(&parser->error, "%s needs a value", option->name);
    }
    const char *value = equals ? equals + 1 : parser->arguments[parser->next++];
    return store_value(option, value, &parser->error) ||
           error_prefix(&parser->error, "%s", option->name);
}

static bool take_positional(struct option_parser *parser, const char *argument)
{
    for (size_t i = 0; i < parser->usage->option_count; i++) {
        const struct cli_option *option = &parser->usage->options[i];
        if (is_positional(option) && !parser->seen[i]) {
            parser->seen[i] = true;
            return store_value(option, argument, &parser->error) ||
                   error_prefix(&parser->error, "%s", option->name);
        }
    }
    return error_set(&parser->error, "unexpected argument \"%s\"", argument);
}

static bool take_all(struct option_parser *parser)
{
    bool options_ended = false;
    while (parser->next < parser->count) {
        const char *argument = parser->arguments[parser->next++];
        bool named = !options_ended && argument[0] == '-' && argument[1] != '\0';
        if (named && strcmp(argument, "--") == 0) {
            options_ended = true;
        } else if (!(named ? take_named(parser, argument) : take_positional(parser, argument))) {
            return false;
        }
    }
    for (size_t i = 0; i < parser->usage->option_count; i++) {
        const struct cli_option *option = &parser->usage->options[i];
        if (option->required && !parser->seen[i]) {
            return error_set(&parser->error, "%s is missing", option->name);
        }
        if (option->given && parser->seen[i]) {
            *option->given = true;
        }
    }
    return true;
}

bool cli_parse(const struct cli_usage *usage, int argc, char **argv, int *status)
{
    *status = CLI_EXIT_OK;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (asks_for_help(argv[i])) {
            print_help(usage);
            return false;
        }
    }
    struct option_parser parser = {.usage = usage, .arguments = argv, .count = argc, .next = 1};
    parser.seen = memory_alloc(usage->option_count, sizeof *parser.seen);
    bool parsed = take_all(&parser);
    free(parser.seen);
    if (!parsed) {
        *status = cli_misuse(usage->name, parser.error.text);
    }
    return parsed;
}

int cli_misuse(const char *command, const char *cause)
{
    output_log(command, "%s", cause);
    if (!output_is_diverted()) {
        fprintf(stderr, "See \"%s --help\".\n", command);
    }
    return CLI_EXIT_ERROR;
}

static void print_commands(const struct cli_program *program, FILE *stream)
{
    fprintf(stream, "Usage: %s COMMAND [options]\n\n%s\n\n", program->name, program->about);
    for (size_t i = 0; i < program->command_count; i++) {
        fprintf(stream, "  %-8s %s\n", program->commands[i].name, program->commands[i].summary);
    }
    fprintf(stream, "\nSee \"%s COMMAND --help\" for a command's options.\n", program->name);
}

static int run_command(const struct cli_program *program, int argc, char **argv)
{
    const char **names = memory_alloc(program->command_count + 1, sizeof *names);
    for (size_t i = 0; i < program->command_count; i++) {
        names[i] = program->commands[i].name;
    }
    struct error error;
    int index = 0;
    bool known = suggest_find("command", argv[0], names, &index, &error);
    free(names);
    return known ? program->commands[index].run(argc, argv) : cli_misuse(program->name, error.text);
}

static int dispatch(const struct cli_program *program, int argc, char **argv)
{
    if (argc < 2) {
        print_commands(program, stderr);
        return CLI_EXIT_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("%s %s\n", program->name, WEND_VERSION);
        return CLI_EXIT_OK;
    }
    if (argv[1][0] == '-' && !asks_for_help(argv[1])) {
        static const char *const known[] = {"--help", "--version", NULL};
        struct error error;
        suggest_unknown(&error, "option", argv[1], known);
        return cli_misuse(program->name, error.text);
    }
    if (!asks_for_help(argv[1]) && strcmp(argv[1], "help") != 0) {
        return run_command(program, argc - 1, argv + 1);
    }
    if (argc > 2) {
        char help[] = "--help";
        return run_command(program, 2, (char *[]){argv[2], help, NULL});
    }
    print_commands(program, stdout);
    return CLI_EXIT_OK;
}

int cli_main(const struct cli_program *program, int argc, char **argv)
{
    // Write whole lines, since several programs may share a terminal or a log.
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    int status = dispatch(program, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        output_log(program->name, "cannot write to standard output");
        return CLI_EXIT_ERROR;
    }
    return status;
}
