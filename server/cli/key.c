// `wend key`: makes a server's key, or shows the public half of one.
#include "net/access/key.h"

#include "cli/commands.h"
#include "cli/serve/access.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"

static const char COMMAND[] = "wend key";

int command_key(int argc, char **argv)
{
    const char *path = NULL;
    bool exists = false;
    bool json = false;
    struct cli_option options[] = {
        {"FILE", .help = "where to write the secret", .text = &path, .required = true},
        {"--public", .help = "only print the public key of a file that exists", .flag = &exists},
        {"--json", .help = "print JSON Lines", .flag = &json},
    };
    struct cli_usage usage = {
        COMMAND,
        "Makes a key for `wend serve --key` and `wend token`, and prints the\n"
        "public key with which clients encrypt.\n\n"
        "Example: wend key server.key",
        options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct key key;
    struct error error;
    if (!(exists ? access_read_key : key_generate)(&key, path, &error)) {
        return output_failure(COMMAND, &error);
    }
    struct key_text public_key = key_public_text(&key);
    if (json) {
        output_line(json_pack("{s:s}", "public_key", public_key.text));
    } else {
        puts(public_key.text);
    }
    return CLI_EXIT_OK;
}
