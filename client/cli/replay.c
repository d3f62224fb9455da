// `wend-client replay`: controls a server that plays a recording, and says where that then stands.
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/session.h"

enum {
    // In thousandths.
    RATE_LIMIT = 1000 * 1000,
};

struct remote {
    struct session session;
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
static int await(struct remote *remote, uint32_t request)
{
    while (!interrupted()) {
        const struct wend_event *event = session_next(&remote->session);
        if (!event) {
            continue;
        }
        if (event->type == WEND_EVENT_CLOSED || event->type == WEND_EVENT_REFUSED) {
            int status = session_fail(&remote->session, event->text);
            return event->refusal == WEND_REFUSAL_NOT_FOUND ? CLI_EXIT_NEGATIVE : status;
        }
        if (event->type == WEND_EVENT_TIMELINE) {
            remote->timeline = *event;
        } else if (event->type == WEND_EVENT_CLOCK) {
            remote->clock = *event;
        } else if (request == 0 ? event->type == WEND_EVENT_READY : event->request == request) {
            return CLI_EXIT_OK;
        }
    }
    return session_fail(&remote->session, "interrupted");
}

// It pauses before it moves, and plays after, so that it lands where it was told to.
static int run(struct remote *remote)
{
    struct wend_client *client = remote->session.client;
    int status = await(remote, 0);
    if (status == CLI_EXIT_OK && remote->timeline.type != WEND_EVENT_TIMELINE) {
        return session_fail(&remote->session,
                            "this server is live; `wend replay DB --serve` plays a recording");
    }
    if (status == CLI_EXIT_OK && remote->pause) {
        status = await(remote, wend_client_play(client, 0));
    }
    if (status == CLI_EXIT_OK && remote->seek) {
        status = await(remote, wend_client_seek(client, remote->seek_ms));
    }
    if (status == CLI_EXIT_OK && (remote->next || remote->previous)) {
        status = await(remote, wend_client_skip(client, remote->previous));
    }
    if (status == CLI_EXIT_OK && (remote->play || remote->rate > 0)) {
        double rate = remote->rate > 0 ? milli_to_number(remote->rate) : 1;
        status = await(remote, wend_client_play(client, rate));
    }
    if (status == CLI_EXIT_OK) {
        print_event(&remote->timeline, NULL, remote->session.json);
        print_event(&remote->clock, NULL, remote->session.json);
    }
    return status;
}

int command_replay(int argc, char **argv)
{
    struct remote remote = {.session.command = "wend-client replay"};
    const struct cli_option options[] = {
        ADDRESS_OPTION(&remote.session.address),
        {"--pause", .help = "stop the clock", .flag = &remote.pause},
        {"--play", .help = "play in real time", .flag = &remote.play},
        {"--rate", "X", "play at X times real time, up to 1000", .milli = &remote.rate, .min = 1,
         .max = RATE_LIMIT},
        {"--seek", "TIME", "go to a time, in seconds or as 15m or 2h", .text = &remote.seek},
        {"--next", .help = "go to just before the next collision", .flag = &remote.next},
        {"--previous", .help = "go to just before the last one", .flag = &remote.previous},
        SESSION_OPTIONS(remote.session),
    };
    const struct cli_usage usage = {
        remote.session.command,
        "Controls `wend replay --serve` for all of its clients, and prints where it then "
        "stands.\n\n"
        "Example: wend-client replay 127.0.0.1:7450 --next --rate 0.25",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct error error;
    if (remote.seek && !duration_parse(remote.seek, &remote.seek_ms, &error)) {
        error_prefix(&error, "--seek");
        return cli_misuse(usage.name, error.text);
    }
    if (remote.pause && (remote.play || remote.rate > 0)) {
        return cli_misuse(usage.name, "--pause goes with neither --play nor --rate");
    }
    if (remote.next && remote.previous) {
        return cli_misuse(usage.name, "give --next or --previous, not both");
    }
    catch_interrupts();
    session_open(&remote.session, WEND_ROLE_HOST);
    status = run(&remote);
    wend_client_destroy(remote.session.client);
    return status;
}
