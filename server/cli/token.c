// `wend token`: issues a join token, as a game's backend would.
#include "net/access/token.h"

#include "cli/commands.h"
#include "cli/serve/access.h"
#include "shared/base/text.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"
#include "shared/cli/suggest.h"

#include <string.h>
#include <time.h>

enum {
    DEFAULT_LIFE_S = 3600
};

static const char COMMAND[] = "wend token";

static bool set_identity(struct token *token, const char *identity, struct error *error)
{
    size_t length = strlen(identity);
    if (length == 0 || length > SIM_IDENTITY_LIMIT || !text_is_valid(identity)) {
        return error_set(error, "--id must be 1 to %d bytes of UTF-8", SIM_IDENTITY_LIMIT);
    }
    memcpy(token->identity, identity, length + 1);
    return true;
}

static bool set_grants(struct token *token, const char *list, struct error *error)
{
    token->has_may = true;
    if (strcmp(list, "none") == 0) {
        return true;
    }
    char *names = memory_copy_text(list);
    char *rest = NULL;
    char *name = strtok_r(names, ", ", &rest);
    while (name && token_right_named(name) != 0) {
        token->may |= token_right_named(name);
        name = strtok_r(NULL, ", ", &rest);
    }
    bool ok = !name || suggest_unknown(error, "right", name, RIGHT_NAMES);
    free(names);
    return ok || error_prefix(error, "--may");
}

static void print_token(const struct key *key, const struct token *token, bool json)
{
    char *text = token_write(key, token);
    if (json) {
        output_line(
            json_pack("{s:s, s:I}", "token", text, "expires_s", (json_int_t)token->expires_s));
    } else {
        puts(text);
    }
    free(text);
}

int command_token(int argc, char **argv)
{
    const char *path = NULL;
    const char *identity = NULL;
    const char *may = NULL;
    int role = ROLE_PLAYER;
    int32_t life_s = DEFAULT_LIFE_S;
    bool json = false;
    struct token token = {0};
    struct cli_option options[] = {
        {"--key", "FILE", "the server's secret, as `wend key` wrote it", .text = &path,
         .required = true},
        {"--role", "NAME", "player, spectator or host (default player)", .choice = &role,
         .choices = ROLE_NAMES},
        {"--id", "NAME", "who the player is (default: nobody in particular)", .text = &identity},
        {"--radius", "R", "its character's radius, in metres (default: the world's or larger)",
         .milli = &token.radius_mm, .min = 1, .max = RADIUS_LIMIT_MM},
        {"--speed", "V", "its top speed, in metres a second (default 4; any for a host)",
         .milli = &token.top_speed_mm_s, .min = 1, .max = MOTION_SPEED_LIMIT_MM_S},
        {"--may", "LIST", "all of its rights: place,edit,see_all,spectate, or none", .text = &may},
        {"--seconds", "S", "how long it can be used to join (default 3600)", .integer = &life_s,
         .min = 1},
        {"--json", .help = "print JSON Lines", .flag = &json},
    };
    struct cli_usage usage = {COMMAND,
                              "Prints a token that lets a client join a server with a key.\n\n"
                              "Example: wend token --key server.key --id alice --seconds 60",
                              options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct key key;
    struct error error;
    if ((identity && !set_identity(&token, identity, &error)) ||
        (may && !set_grants(&token, may, &error))) {
        return cli_misuse(COMMAND, error.text);
    }
    if (role == ROLE_SPECTATOR && may && !(token.may & (RIGHT_SPECTATE | RIGHT_SEE_ALL))) {
        return cli_misuse(COMMAND, "--may is the whole list of rights, so a spectator's must "
                                   "include spectate or see_all");
    }
    if (!access_read_key(&key, path, &error)) {
        return output_failure(COMMAND, &error);
    }
    token.role = (enum role)role;
    token.expires_s = time(NULL) + life_s;
    print_token(&key, &token, json);
    return CLI_EXIT_OK;
}
