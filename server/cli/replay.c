// `wend replay`: lists, checks, compares or plays what `wend serve --db` has recorded.
#include "cli/replay/replay.h"

#include "cli/commands.h"
#include "cli/common/bake.h"
#include "cli/serve/access.h"
#include "cli/serve/listen.h"
#include "cli/svg/diagram.h"
#include "net/ops/log.h"
#include "shared/cli/suggest.h"
#include "store/replay_server.h"

#include <string.h>

enum {
    OWN_OPTION_COUNT = 12,
    SERVER_OPTION_COUNT = LISTEN_OPTION_COUNT + ACCESS_OPTION_COUNT,
};

struct replay_arguments {
    const char *from;
    const char *until;
    int32_t character;
    const char *reasons;
    bool verify;
    bool serve;
    bool paused;
    // The playback rate in thousandths, or 0 if --rate was not given.
    int32_t rate;
    const char *first_peer;
    ARRAY(char *) peers;
    struct listener listener;
    struct access_config access;
    // The options of `listener` and `access`. Each has a `given`, so that misuse can be reported.
    const struct cli_option *server_options;
    bool given[SERVER_OPTION_COUNT];
};

// An option takes one value, so this moves the second and later files of --compare from `argv` into
// `peers`. Returns the new `argc`.
static int gather_peers(struct replay_arguments *arguments, int argc, char **argv)
{
    int kept = 1;
    bool gathering = false;
    for (int i = 1; i < argc; i++) {
        bool is_first = strcmp(argv[kept - 1], "--compare") == 0;
        gathering = is_first || (gathering && strncmp(argv[i], "--", 2) != 0);
        if (gathering && !is_first) {
            ARRAY_PUSH(arguments->peers, argv[i]);
        } else {
            gathering = gathering || strncmp(argv[i], "--compare=", strlen("--compare=")) == 0;
            argv[kept++] = argv[i];
        }
    }
    return kept;
}

static bool parse_reasons(const char *text, uint32_t *reasons, struct error *error)
{
    const char *names[REASON_TELEPORT + 2] = {0};
    for (int reason = 0; reason <= REASON_TELEPORT; reason++) {
        names[reason] = path_reason_name((enum path_reason)reason);
    }
    do {
        char *name = memory_copy_text(text);
        name[strcspn(name, ",")] = '\0';
        text += strlen(name);
        int reason = 0;
        bool known = suggest_find("reason", name, names, &reason, error);
        free(name);
        if (!known) {
            return error_prefix(error, "--reason");
        }
        *reasons |= 1U << reason;
    } while (*text++ == ',');
    return true;
}

static bool check_combination(const struct replay_arguments *arguments, const struct replay *replay,
                              struct error *error)
{
    int modes = arguments->verify + arguments->serve + (arguments->first_peer != NULL);
    if (modes > 1) {
        return error_set(error, "give only one of --verify, --serve and --compare");
    }
    if (replay->storey.is_given && !replay->svg_path) {
        return error_set(error, "--storey goes with --svg");
    }
    if (modes > 0 && (arguments->character || arguments->reasons || replay->svg_path)) {
        return error_set(error, "--character, --reason and --svg are only for listing");
    }
    if (!arguments->serve && (arguments->paused || arguments->rate)) {
        return error_set(error, "--paused and --rate need --serve");
    }
    for (size_t i = 0; !arguments->serve && i < SERVER_OPTION_COUNT; i++) {
        const struct cli_option *option = &arguments->server_options[i];
        if (*option->given && option->flag != &arguments->listener.json) {
            return error_set(error, "%s needs --serve", option->name);
        }
    }
    if (arguments->paused && arguments->rate) {
        return error_set(error, "give --paused or --rate, not both");
    }
    if (arguments->first_peer ? arguments->from || arguments->until
                              : arguments->serve && arguments->until) {
        return error_set(error, "--compare takes neither --from nor --to, and --serve no --to");
    }
    return !diagram_would_overwrite(replay->svg_path, replay->path) ||
           error_set(error, "--svg would overwrite the recording");
}

static bool read_arguments(const struct replay_arguments *arguments, struct replay *replay,
                           struct error *error)
{
    replay->json = arguments->listener.json;
    replay->character = (uint32_t)arguments->character;
    if (arguments->from && !duration_parse(arguments->from, &replay->from_ms, error)) {
        return error_prefix(error, "--from");
    }
    if (arguments->until && !duration_parse(arguments->until, &replay->until_ms, error)) {
        return error_prefix(error, "--to");
    }
    if (replay->from_ms > replay->until_ms) {
        return error_set(error, "--from is later than --to");
    }
    return check_combination(arguments, replay, error) &&
           (!arguments->reasons || parse_reasons(arguments->reasons, &replay->reasons, error));
}

static void warn(const char *text)
{
    log_write(LOG_ERROR, "%s", text);
}

static int serve(struct replay *replay, struct replay_arguments *arguments)
{
    struct error error;
    if (!access_load(&arguments->access, &error)) {
        return output_failure(REPLAY_COMMAND, &error);
    }
    int32_t rate = arguments->rate ? arguments->rate : PROTO_RATE_ONE;
    struct replay_server_options options = {replay->from_ms, arguments->paused ? 0 : rate, warn};
    struct replay_server *replay_server = replay_server_create(&replay->recording, options, &error);
    if (!replay_server) {
        return replay_fail(replay, &error);
    }
    const struct playback *playback = replay_server_playback(replay_server);
    struct listener *listener = &arguments->listener;
    listener->policy = arguments->access.policy;
    listener->planner = playback->header.planner;
    listener->driver = replay_server_driver(replay_server);
    int status = CLI_EXIT_OK;
    if (bake_import_ground(playback->level.world, &error) &&
        listener_start(listener, playback->level.world, playback->level.name, &error)) {
        server_run(listener->server, NULL, NULL);
    } else {
        status = output_failure(REPLAY_COMMAND, &error);
    }
    listener_finish(listener);
    replay_server_destroy(replay_server);
    return status;
}

static bool check_span(const struct replay *replay, struct error *error)
{
    const struct recording *recording = &replay->recording;
    bool is_late = replay->from_ms > recording->end_ms;
    return (!is_late && replay->until_ms >= recording->start_ms) ||
           error_set(error, "%s the recording, which runs from %.3f s to %.3f s",
                     is_late ? "--from is past the end of" : "--to is before the start of",
                     milli_to_number(recording->start_ms), milli_to_number(recording->end_ms));
}

static void init_server_options(struct replay_arguments *arguments, struct cli_option *options)
{
    listener_init(&arguments->listener, REPLAY_COMMAND, options);
    access_init(&arguments->access, options + LISTEN_OPTION_COUNT);
    for (size_t i = 0; i < SERVER_OPTION_COUNT; i++) {
        options[i].given = options[i].given ? options[i].given : &arguments->given[i];
    }
    arguments->server_options = options;
}

static int run(struct replay *replay, struct replay_arguments *arguments)
{
    struct database database;
    struct error error;
    int status = CLI_EXIT_OK;
    if (!read_arguments(arguments, replay, &error)) {
        return cli_misuse(REPLAY_COMMAND, error.text);
    }
    if (!database_open_to_read(&database, replay->path, &error) ||
        !recording_init(&replay->recording, &database, &error) ||
        ((arguments->serve || arguments->verify) && !check_span(replay, &error))) {
        status = replay_fail(replay, &error);
    } else if (arguments->serve) {
        status = serve(replay, arguments);
    } else if (arguments->first_peer) {
        arguments->peers.items[0] = (char *)arguments->first_peer;
        status = replay_compare(replay, arguments->peers.items, arguments->peers.count);
    } else {
        status = arguments->verify ? replay_verify(replay) : replay_list(replay);
    }
    recording_finish(&replay->recording);
    database_close(&database);
    return status;
}

int command_replay(int argc, char **argv)
{
    struct replay replay = {.until_ms = MOTION_TIME_LIMIT_MS};
    struct replay_arguments arguments = {0};
    struct cli_option options[OWN_OPTION_COUNT + SERVER_OPTION_COUNT] = {
        {"DB", .help = "a file of `wend serve --db`", .text = &replay.path, .required = true},
        {"--from", "TIME", "begin here, in seconds of the world's clock or as 15m or 2h",
         .text = &arguments.from},
        {"--to", "TIME", "end here", .text = &arguments.until},
        {"--character", "ID", "list only this character's paths", .integer = &arguments.character,
         .min = 1},
        {"--reason", "LIST", "list only paths for these reasons, such as collision,blocked",
         .text = &arguments.reasons},
        {"--svg", "FILE", "draw the first collision that is listed, or else the paths",
         .text = &replay.svg_path},
        DIAGRAM_STOREY_OPTION(&replay.storey),
        {"--verify", .help = "simulate it again, and report the first event that differs",
         .flag = &arguments.verify},
        {"--compare", "FILE...", "check files of `wend-client watch --record` against it",
         .text = &arguments.first_peer},
        {"--serve", .help = "play it to live clients; the options below are for that",
         .flag = &arguments.serve},
        {"--rate", "X", "play at X times real time (default 1)", .milli = &arguments.rate, .min = 1,
         .max = PROTO_RATE_LIMIT},
        {"--paused", .help = "wait until a client says to play", .flag = &arguments.paused},
    };
    init_server_options(&arguments, options + OWN_OPTION_COUNT);
    struct cli_usage usage = {REPLAY_COMMAND,
                              "Lists the paths and replans that a server has recorded.\n\n"
                              "Example: wend replay town.db --reason collision --svg crash.svg",
                              options, COUNT_OF(options)};
    // The first element is reserved for `first_peer`.
    ARRAY_PUSH(arguments.peers, NULL);
    int status = CLI_EXIT_OK;
    if (listener_parse(&usage, gather_peers(&arguments, argc, argv), argv, &status)) {
        status = run(&replay, &arguments);
    }
    ARRAY_FREE(arguments.peers);
    return status;
}
