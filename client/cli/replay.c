// `wend-client replay`: controls a server that plays a recording, and says where that then stands.
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/session.h"

enum {
    // In thousandths.
    RATE_LIMIT = 1000 * 1000,
};

struct client_replay {
    struct client_session session;
    bool pause;
    bool play;
    // In thousandths, or 0.
    int32_t rate;
    const char *seek;
    int64_t seek_ms;
    bool next;
    bool previous;

    struct wend_event timeline;
    struct wend_event clock;
};

// Waits for the answer to a request, or with 0 for the first view.
static int await(struct client_replay *replay, uint32_t request)
{
    while (!interrupted()) {
        const struct wend_event *event = session_next(&replay->session);
        if (!event) {
            continue;
        }
        if (event->type == WEND_EVENT_CLOSED || event->type == WEND_EVENT_REFUSED) {
            int status = session_fail(&replay->session, event->text);
            return event->refusal == WEND_REFUSAL_NOT_FOUND ? CLI_EXIT_NEGATIVE : status;
        }
        if (event->type == WEND_EVENT_TIMELINE) {
            replay->timeline = *event;
        } else if (event->type == WEND_EVENT_CLOCK) {
            replay->clock = *event;
        } else if (request == 0 ? event->type == WEND_EVENT_READY : event->request == request) {
            return CLI_EXIT_OK;
        }
    }
    return session_fail(&replay->session, "interrupted");
}

// Pausing comes before a seek and playing after it, so that the clock stops exactly where it was
// sent.
static int run(struct client_replay *replay)
{
    struct wend_client *client = replay->session.client;
    int status = await(replay, 0);
    if (status == CLI_EXIT_OK && replay->timeline.type != WEND_EVENT_TIMELINE) {
        return session_fail(&replay->session,
                            "this server is live; `wend replay DB --serve` plays a recording");
    }
    if (status == CLI_EXIT_OK && replay->pause) {
        status = await(replay, wend_client_play(client, 0));
    }
    if (status == CLI_EXIT_OK && replay->seek) {
        status = await(replay, wend_client_seek(client, replay->seek_ms));
    }
    if (status == CLI_EXIT_OK && (replay->next || replay->previous)) {
        status = await(replay, wend_client_skip(client, replay->previous));
    }
    if (status == CLI_EXIT_OK && (replay->play || replay->rate > 0)) {
        double rate = replay->rate > 0 ? milli_to_number(replay->rate) : 1;
        status = await(replay, wend_client_play(client, rate));
    }
    if (status == CLI_EXIT_OK) {
        print_event(&replay->timeline, NULL, replay->session.json);
        print_event(&replay->clock, NULL, replay->session.json);
    }
    return status;
}

int command_replay(int argc, char **argv)
{
    struct client_replay replay = {.session.command = "wend-client replay"};
    const struct cli_option options[] = {
        ADDRESS_OPTION(&replay.session.address),
        {"--pause", .help = "stop the clock", .flag = &replay.pause},
        {"--play", .help = "play in real time", .flag = &replay.play},
        {"--rate", "X", "play at X times real time, up to 1000", .milli = &replay.rate, .min = 1,
         .max = RATE_LIMIT},
        {"--seek", "TIME", "go to a time, in seconds or as 15m or 2h", .text = &replay.seek},
        {"--next", .help = "go to just before the next collision", .flag = &replay.next},
        {"--previous", .help = "go to just before the last one", .flag = &replay.previous},
        SESSION_OPTIONS(replay.session),
    };
    const struct cli_usage usage = {
        replay.session.command,
        "Controls `wend replay --serve` for all of its clients, and prints where it then "
        "stands.\n\n"
        "Example: wend-client replay 127.0.0.1:7450 --next --rate 0.25",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct error error;
    if (replay.seek && !duration_parse(replay.seek, &replay.seek_ms, &error)) {
        error_prefix(&error, "--seek");
        return cli_misuse(usage.name, error.text);
    }
    if (replay.pause && (replay.play || replay.rate > 0)) {
        return cli_misuse(usage.name, "--pause goes with neither --play nor --rate");
    }
    if (replay.next && replay.previous) {
        return cli_misuse(usage.name, "give --next or --previous, not both");
    }
    catch_interrupts();
    session_open(&replay.session, WEND_ROLE_HOST);
    status = run(&replay);
    session_close(&replay.session);
    return status;
}
