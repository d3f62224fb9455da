// `wend demo`: serves the bundled campus, with bots and a host that connect like any other client.
#include "cli/commands.h"
#include "cli/demo/host.h"
#include "cli/serve/listen.h"
#include "client/bots/bots.h"
#include "net/web/pages.h"
#include "shared/base/time_units.h"
#include "shared/cli/output.h"
#include "worlds/demo_world.h"

#include <inttypes.h>
#include <time.h>

static const char COMMAND[] = "wend demo";

enum {
    SMALL_BOT_COUNT = 12,
    LARGE_BOT_COUNT = 4,
    LARGE_RADIUS_MM = 1000,
    BOT_INTERVAL_MS = 15 * 1000,
    HOST_TOKEN_LIFE_S = 3600,
};

struct demo {
    struct bots *small_bots;
    struct bots *large_bots;
    struct demo_host *demo_host;
    // With --open, no address is trusted as a host, so the demo's host uses a token of this key.
    struct key key;
    int64_t began_ns;
    // How long to run, or 0 to run until a signal arrives.
    int32_t duration_ms;
    bool failed;
    struct error error;
};

static int64_t elapsed_ms(const struct demo *demo)
{
    return (clock_now_ns() - demo->began_ns) / NS_PER_MS;
}

static bool update(void *context)
{
    struct demo *demo = context;
    demo->failed = !bots_update(demo->small_bots, &demo->error) ||
                   !bots_update(demo->large_bots, &demo->error) ||
                   !demo_host_update(demo->demo_host, &demo->error);
    return !demo->failed && (demo->duration_ms == 0 || elapsed_ms(demo) < demo->duration_ms);
}

static struct bots_summary summarize_bots(const struct demo *demo)
{
    struct bots_summary small = bots_summarize(demo->small_bots);
    struct bots_summary large = bots_summarize(demo->large_bots);
    double bytes_in_s =
        small.bytes_in_per_client_s * small.clients + large.bytes_in_per_client_s * large.clients;
    return (struct bots_summary){
        .clients = small.clients + large.clients,
        .dropped = small.dropped + large.dropped,
        .paths = small.paths + large.paths,
        .arrivals = small.arrivals + large.arrivals,
        // The larger of the two groups' 99th percentiles is an upper bound for all the bots.
        .reply_p99_us = max_i64(small.reply_p99_us, large.reply_p99_us),
        .bytes_in_per_client_s = bytes_in_s / (double)max_i64(small.clients + large.clients, 1),
    };
}

static void print_summary(const struct demo *demo, bool json)
{
    struct bots_summary bots = summarize_bots(demo);
    struct demo_host_counts counts = demo_host_counts(demo->demo_host);
    int64_t replans = counts.collision + counts.blocked + counts.pushed + counts.resumed;
    if (json) {
        output_line(json_pack(
            "{s:s, s:i, s:i, s:I, s:I, s:o, s:o}", "event", "summary", "clients", bots.clients,
            "dropped", bots.dropped, "paths", (json_int_t)bots.paths, "replans",
            (json_int_t)replans, "reply_p99_ms", output_milli(bots.reply_p99_us),
            "bytes_in_per_client_s", output_number(round(bots.bytes_in_per_client_s))));
        return;
    }
    printf("\nIn %.1f s, %d clients (%d dropped) were given %" PRId64 " paths and arrived %" PRId64
           " time%s.\n",
           milli_to_number(elapsed_ms(demo)), bots.clients, bots.dropped, bots.paths, bots.arrivals,
           plural((uint64_t)bots.arrivals));
    printf("%" PRId64 " edit%s, the carts and the crowd caused %" PRId64 " replan%s: %" PRId64
           " collision, %" PRId64 " blocked, %" PRId64 " pushed, %" PRId64 " resumed.\n",
           counts.edits, plural((uint64_t)counts.edits), replans, plural((uint64_t)replans),
           counts.collision, counts.blocked, counts.pushed, counts.resumed);
    printf("The sensor at the hall's door counted %" PRId64 " crossing%s.\n",
           counts.porch_crossings, plural((uint64_t)counts.porch_crossings));
    printf("99%% of moves were answered within %.1f ms, and a client received %.0f bytes a "
           "second.\n",
           milli_to_number(bots.reply_p99_us), bots.bytes_in_per_client_s);
}

static bool run(struct demo *demo, const struct listener *listener)
{
    char address[32];
    snprintf(address, sizeof address, "%s:%u", listener_local_host(listener),
             server_port(listener->server));
    struct bots_options options = {address, SMALL_BOT_COUNT, .interval_ms = BOT_INTERVAL_MS};
    demo->small_bots = bots_create(options, &demo->error);
    options.count = LARGE_BOT_COUNT;
    options.radius_mm = LARGE_RADIUS_MM;
    options.seed = 1;
    demo->large_bots = demo->small_bots ? bots_create(options, &demo->error) : NULL;
    if (!demo->large_bots) {
        bots_destroy(demo->small_bots);
        return false;
    }
    if (!listener->json) {
        printf("A crowd of %d walks to and from the hall, and %d bots wander the campus.\n"
               "Join them, or press Ctrl-C to stop:\n"
               "    wend-client walk %s %s--to 70,0,30\n\n",
               DEMO_CROWD_SIZE, SMALL_BOT_COUNT + LARGE_BOT_COUNT, address,
               listener->open ? "" : "--from 3,0,3 ");
    }
    struct token host = {ROLE_HOST, .expires_s = time(NULL) + HOST_TOKEN_LIFE_S};
    char *token = listener->open ? token_write(&demo->key, &host) : NULL;
    char reminder[96] = "Press Ctrl-C to stop.";
    if (pages_are_built()) {
        snprintf(reminder, sizeof reminder, "Watch at http://%s:%u/ or press Ctrl-C to stop.",
                 listener_local_host(listener), server_http_port(listener->server));
    }
    demo->demo_host = demo_host_create(address, token, reminder, listener->json);
    free(token);
    demo->began_ns = clock_now_ns();
    server_run(listener->server, update, demo);
    if (!demo->failed) {
        print_summary(demo, listener->json);
    }
    demo_host_destroy(demo->demo_host);
    bots_destroy(demo->small_bots);
    bots_destroy(demo->large_bots);
    return !demo->failed;
}

int command_demo(int argc, char **argv)
{
    struct demo demo = {0};
    struct cli_option options[1 + LISTEN_OPTION_COUNT] = {
        {"--seconds", "S", "stop after this long", .milli = &demo.duration_ms, .min = 1},
    };
    struct listener listener;
    listener_init(&listener, COMMAND, options + 1);
    listener.may_pick_free_port = true;
    struct cli_usage usage = {
        COMMAND,
        "Serves a campus with a crowd, bots and moving objects, and shows replans.\n\n"
        "Example: wend demo --seconds 30",
        options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!listener_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (listener.open) {
        if (!key_random(&demo.key, &demo.error)) {
            return output_failure(COMMAND, &demo.error);
        }
        listener.policy = (struct policy){&demo.key, .admits_guests = true};
    }
    struct world *world = demo_world_load(&demo.error);
    if (!world) {
        return output_failure(COMMAND, &demo.error);
    }
    if (!listener_start(&listener, world, DEMO_WORLD_NAME, &demo.error) || !run(&demo, &listener)) {
        status = output_failure(COMMAND, &demo.error);
    }
    listener_finish(&listener);
    world_destroy(world);
    return status;
}
