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

static bool set_keys(struct character_preset *preset, const char *list, struct error *error)
{
    preset->has_keys = true;
    if (strcmp(list, "none") == 0) {
        return true;
    }
    for (const char *next = list + strspn(list, ", "); *next; next += strspn(next, ", ")) {
        char *end = NULL;
        long key = strtol(next, &end, 10);
        if (end == next || key < 0 || key >= KEY_COUNT) {
            return error_set(error, "--keys must be numbers from 0 to %d, such as 0,3, or none",
                             KEY_COUNT - 1);
        }
        preset->filter.keys |= 1U << key;
        next = end;
    }
    return true;
}

static bool set_data(struct character_preset *preset, const char *data, struct error *error)
{
    size_t length = strlen(data);
    if (length > sizeof preset->data || !text_is_valid(data)) {
        return error_set(error, "--data must be at most %zu bytes of UTF-8", sizeof preset->data);
    }
    preset->has_data = true;
    preset->data_size = (uint32_t)length;
    memcpy(preset->data, data, length);
    return true;
}

// The options that the parser cannot put into a token as they are.
struct token_arguments {
    int role;
    const char *identity;
    const char *may;
    const char *keys;
    const char *data;
    // This is negative if it was not given.
    int32_t layer;
};

static bool apply_arguments(struct token *token, struct token_arguments given, struct error *error)
{
    token->role = (enum role)given.role;
    token->preset.has_layer = given.layer >= 0;
    token->preset.filter.layer = (uint32_t)max_i64(given.layer, 0);
    if ((given.identity && !set_identity(token, given.identity, error)) ||
        (given.may && !set_grants(token, given.may, error)) ||
        (given.keys && !set_keys(&token->preset, given.keys, error)) ||
        (given.data && !set_data(&token->preset, given.data, error))) {
        return false;
    }
    if (token->role == ROLE_SPECTATOR && given.may &&
        !(token->may & (RIGHT_SPECTATE | RIGHT_SEE_ALL))) {
        return error_set(error, "--may is the whole list of rights, so a spectator's must include "
                                "spectate or see_all");
    }
    return token->character_limit == 0 || token->role == ROLE_PLAYER ||
           error_set(error, "--characters is for a player's token");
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
    struct token_arguments given = {ROLE_PLAYER, .layer = -1};
    int32_t life_s = DEFAULT_LIFE_S;
    bool json = false;
    struct token token = {0};
    struct cli_option options[] = {
        {"--key", "FILE", "the server's secret, as `wend key` wrote it", .text = &path,
         .required = true},
        {"--role", "NAME", "player, spectator or host (default player)", .choice = &given.role,
         .choices = ROLE_NAMES},
        {"--id", "NAME", "who the player or host is (default: nobody in particular)",
         .text = &given.identity},
        {"--radius", "R", "its character's radius, in metres (default: the world's or larger)",
         .milli = &token.radius_mm, .min = 1, .max = RADIUS_LIMIT_MM},
        {"--speed", "V", "its top speed, in metres a second (default 4; any for a host)",
         .milli = &token.top_speed_mm_s, .min = 1, .max = MOTION_SPEED_LIMIT_MM_S},
        {"--may", "LIST", "all of its rights: place,edit,see_all,spectate, or none",
         .text = &given.may},
        {"--characters", "N", "how many characters a player may have (default 1)",
         .integer = &token.character_limit, .min = 1, .max = SIM_SQUAD_LIMIT},
        {"--layer", "N", "the layer that its characters start in, or that a spectator sees",
         .integer = &given.layer},
        {"--keys", "LIST", "the keys that its characters start with, such as 0,3, or none",
         .text = &given.keys},
        {"--data", "TEXT", "its characters' game data, which a player cannot change",
         .text = &given.data},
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
    if (!apply_arguments(&token, given, &error)) {
        return cli_misuse(COMMAND, error.text);
    }
    if (!access_read_key(&key, path, &error)) {
        return output_failure(COMMAND, &error);
    }
    token.expires_s = time(NULL) + life_s;
    print_token(&key, &token, json);
    return CLI_EXIT_OK;
}
