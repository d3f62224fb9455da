// `wend-client bots`: runs wandering players for a while, and prints a summary.
#include "client/bots/bots.h"
#include "client/cli/commands.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/cli/output.h"
#include "shared/geometry/outline.h"

#include <inttypes.h>
#include <sys/resource.h>

enum {
    // This is more than one server can hold, so that a full server can be tested too.
    COUNT_LIMIT = 20000,
    UPDATE_INTERVAL_MS = 5,
    // A bot cannot disconnect properly between two nodes, so the end waits this long for hand-offs.
    OVERTIME_US = 2000 * 1000,
};

// Each bot has a socket, and the usual soft limit is 1,024 descriptors.
static void allow_many_sockets(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void print_summary(const struct bots_summary *summary, bool json)
{
    if (json) {
        output_line(json_pack(
            "{ss si si sI so so sI sI so so}", "event", "summary", "clients", summary->clients,
            "dropped", summary->dropped, "paths", (json_int_t)summary->paths, "reply_p99_ms",
            output_milli(summary->reply_p99_us), "bytes_in_per_client_s",
            output_number(round(summary->bytes_in_per_client_s)), "reconnections",
            (json_int_t)summary->reconnections, "handoffs", (json_int_t)summary->handoffs,
            "handoff_p50_ms", output_milli(summary->handoff_p50_us), "handoff_p99_ms",
            output_milli(summary->handoff_p99_us)));
        return;
    }
    printf("clients   %d joined, %d dropped, %" PRId64 " reconnections\n", summary->clients,
           summary->dropped, summary->reconnections);
    printf("paths     %" PRId64 ", with %" PRId64 " replans and %" PRId64 " arrivals\n",
           summary->paths, summary->replans, summary->arrivals);
    printf("replies   99%% within %.1f ms\n", milli_to_number(summary->reply_p99_us));
    printf("received  %.0f bytes a second for each client\n", summary->bytes_in_per_client_s);
    if (summary->handoffs > 0) {
        printf("hand-offs %" PRId64 ", half within %.1f ms and 99%% within %.1f ms\n",
               summary->handoffs, milli_to_number(summary->handoff_p50_us),
               milli_to_number(summary->handoff_p99_us));
    }
}

static bool is_over(const struct bots *bots, int64_t end_us)
{
    int64_t late_us = monotonic_us() - end_us;
    return late_us >= OVERTIME_US || (late_us >= 0 && !bots_in_handoff(bots));
}

static int run(const char *command, struct bots_options options, int32_t duration_ms, bool json)
{
    struct error error;
    struct bots *bots = bots_create(options, &error);
    if (!bots) {
        return output_failure(command, &error);
    }
    int64_t end_us = monotonic_us() + (int64_t)duration_ms * 1000;
    bool alive = true;
    while (alive && !is_over(bots, end_us)) {
        int64_t began_us = monotonic_us();
        end_us = interrupted() ? min_i64(end_us, began_us) : end_us;
        alive = bots_update(bots, &error);
        int64_t spent_ms = (monotonic_us() - began_us) / 1000;
        if (spent_ms < UPDATE_INTERVAL_MS) {
            monotonic_sleep_ms((int32_t)(UPDATE_INTERVAL_MS - spent_ms));
        }
    }
    struct bots_summary summary = bots_summarize(bots);
    bots_destroy(bots);
    print_summary(&summary, json);
    if (alive && summary.clients == 0) {
        alive = error_set(&error, "%s: no bot got in before the time was up", options.address);
    }
    if (!alive) {
        return output_failure(command, &error);
    }
    if (summary.dropped > 0) {
        output_log(command, "the last bot that was dropped: %s", summary.cause.text);
    }
    return summary.dropped > 0 ? CLI_EXIT_NEGATIVE : CLI_EXIT_OK;
}

int command_bots(int argc, char **argv)
{
    struct bots_options bots = {.count = 10};
    int32_t duration_ms = 10 * 1000;
    int32_t seed = 0;
    bool json = false;
    const struct cli_option options[] = {
        ADDRESS_OPTION(&bots.address),
        {"--count", "N", "how many bots (default 10)", .integer = &bots.count, .min = 1,
         .max = COUNT_LIMIT},
        {"--seconds", "S", "for how long (default 10)", .milli = &duration_ms, .min = 1},
        {"--range", "R", "each goal lies within this many metres (default 60)",
         .milli = &bots.range_mm, .min = 1, .max = COORDINATE_LIMIT_MM},
        {"--radius", "R", "of each bot, in metres (default: the world's first)",
         .milli = &bots.radius_mm, .min = 1, .max = RADIUS_LIMIT_MM},
        {"--seed", "N", "picks other goals (default 0)", .integer = &seed},
        KEY_OPTIONS(bots),
        JSON_OPTION(&json),
    };
    const struct cli_usage usage = {
        "wend-client bots",
        "Connects players that start at the world's spawns and wander, each picking a new goal\n"
        "on arrival or after about 5 s. Exits with 1 if any was dropped.\n\n"
        "Example: wend-client bots 127.0.0.1:7450 --count 100 --seconds 30",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    bots.seed = (uint64_t)seed;
    allow_many_sockets();
    catch_interrupts();
    return run(usage.name, bots, duration_ms, json);
}
