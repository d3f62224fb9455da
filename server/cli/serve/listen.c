#include "cli/serve/listen.h"

#include "cli/check/reach_report.h"
#include "net/ops/log.h"
#include "net/ops/port.h"
#include "net/web/pages.h"
#include "shared/base/time_units.h"
#include "shared/cli/files.h"
#include "shared/cli/output.h"

#include <netdb.h>
#include <string.h>
#include <uv.h>

enum {
    DEFAULT_HTTP_PORT = 7451,
    TICK_RATE_LIMIT_HZ = 100,
};

void listener_init(struct listener *listener, const char *command, struct cli_option *options)
{
    *listener = (struct listener){
        .command = command,
        .bind = "127.0.0.1",
        .port = PROTO_DEFAULT_PORT,
        .http_port = DEFAULT_HTTP_PORT,
        .tick_rate_hz = MS_PER_S / GATEWAY_TICK_MS,
        .log_level = LOG_WARN,
    };
    const struct cli_option own[LISTEN_OPTION_COUNT] = {
        {"--bind", "ADDRESS", "the IPv4 address to listen on (default 127.0.0.1)",
         .text = &listener->bind},
        {"--port", "N", "the UDP port; 0 picks a free one (default 7450)",
         .integer = &listener->port, .max = UINT16_MAX, .given = &listener->port_given},
        {"--http-port", "N", "the HTTP port; 0 picks a free one (default 7451, if it is free)",
         .integer = &listener->http_port, .max = UINT16_MAX, .given = &listener->http_port_given},
        {"--open", .help = "let in anyone as a player, on any --bind, and nobody as a host",
         .flag = &listener->open},
        {"--allow-spectators", .help = "let clients with no token spectate, and so look anywhere",
         .flag = &listener->allows_spectators},
        {"--allow-origin", "LIST",
         "other sites whose pages may connect, as https://HOST[:PORT],...",
         .text = &listener->allowlist.origins},
        {"--allow-host", "LIST", "other names by which browsers may reach the HTTP port",
         .text = &listener->allowlist.hosts},
        {"--view-range", "R", "how far a client sees, in metres (default 40)",
         .milli = &listener->view_range_mm, .min = 1, .max = COORDINATE_LIMIT_MM},
        {"--tick-rate", "HZ", "batches of news a second for each client, at most (default 20)",
         .integer = &listener->tick_rate_hz, .min = MS_PER_S / INTEREST_REVIEW_MS,
         .max = TICK_RATE_LIMIT_HZ},
        {"--log-level", "LEVEL", "off, error, warn, info or debug (default warn)",
         .choice = &listener->log_level, .choices = LOG_LEVEL_NAMES},
        {"--log-json", .help = "write the log as JSON Lines", .flag = &listener->log_json},
        {"--json", .help = "print JSON Lines", .flag = &listener->json},
    };
    memcpy(options, own, sizeof own);
}

static void log_as_json(enum output_level level, const char *message)
{
    static const enum log_level levels[] = {
        [OUTPUT_ERROR] = LOG_ERROR,
        [OUTPUT_WARNING] = LOG_WARN,
        [OUTPUT_PROGRESS] = LOG_INFO,
    };
    log_write_blocking(levels[level], message);
}

bool listener_parse(const struct cli_usage *usage, int argc, char **argv, int *status)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--log-json") == 0) {
            output_divert(log_as_json);
        }
    }
    return cli_parse(usage, argc, argv, status);
}

// A private server grants every right to local clients, so no other machine may reach it.
static bool is_private(const struct listener *listener)
{
    return !listener->open && !listener->policy.key;
}

// Appends the remedy to an error that says how other machines could reach a private server.
static bool refuse_public(struct error *error)
{
    struct error cause = *error;
    return error_set(error,
                     "%s; use `wend serve --key` to ask them for tokens, or add --open to let "
                     "anyone in",
                     cause.text);
}

static bool complete_access(struct listener *listener, struct error *error)
{
    struct policy *policy = &listener->policy;
    policy->admits_guests = policy->admits_guests || (listener->open && !policy->key);
    policy->guests_may_spectate = listener->allows_spectators;
    if (listener->allows_spectators && !policy->admits_guests) {
        return error_set(error, "--allow-spectators needs %s", policy->key ? "--guests" : "--open");
    }
    return allowlist_check(&listener->allowlist, error) &&
           (!is_private(listener) || allowlist_check_private(&listener->allowlist, error) ||
            refuse_public(error));
}

static bool resolve(struct listener *listener, struct error *error)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(listener->bind, NULL, &hints, &found);
    if (failure) {
        return error_set(error, "--bind: \"%s\" is not an IPv4 address or host: %s", listener->bind,
                         gai_strerror(failure));
    }
    const struct sockaddr_in *bound = (const struct sockaddr_in *)found->ai_addr;
    bool is_loopback = address_is_loopback(ntohl(bound->sin_addr.s_addr));
    uv_ip4_name(bound, listener->address, sizeof listener->address);
    freeaddrinfo(found);
    if (is_loopback || !is_private(listener)) {
        return true;
    }
    error_set(error, "--bind %s lets in other machines", listener->address);
    return refuse_public(error);
}

// A default port that is taken is replaced by a free one, so that a second server can start.
static struct server_options choose_options(const struct listener *listener, const char *path)
{
    struct server_options options = {
        .address = listener->address,
        .port = (uint16_t)listener->port,
        .http_port = (uint16_t)listener->http_port,
        .allowlist = listener->allowlist,
        .policy = listener->policy,
        .driver = listener->driver,
        .tick_ms = MS_PER_S / listener->tick_rate_hz,
        .view_range_mm = listener->view_range_mm,
        .name = file_base_name(path),
        .find_misses = reach_report_misses_json,
    };
    struct error ignored;
    if (listener->may_pick_free_port && !listener->port_given &&
        !port_is_free(options.address, options.port, SOCK_DGRAM, &ignored)) {
        options.port = 0;
    }
    if (!listener->http_port_given &&
        (options.port == 0 ||
         !port_is_free(options.address, options.http_port, SOCK_STREAM, &ignored))) {
        options.http_port = 0;
    }
    return options;
}

const char *listener_local_host(const struct listener *listener)
{
    return strcmp(listener->address, "0.0.0.0") == 0 ? "127.0.0.1" : listener->address;
}

static void announce(const struct listener *listener)
{
    int port = server_port(listener->server);
    int http = server_http_port(listener->server);
    log_write(LOG_INFO, "listening on %s, UDP port %d and HTTP port %d", listener->address, port,
              http);
    if (listener->json) {
        output_line(
            json_pack("{s:s, s:i, s:i}", "event", "ready", "port", port, "http_port", http));
        return;
    }
    const char *host = listener_local_host(listener);
    printf("Serving on %s:%d (UDP) and ws://%s:%d/ws\n", listener->address, port, host, http);
    if (pages_are_built()) {
        printf("Open the viewer at http://%s:%d/\n", host, http);
    }
    fflush(stdout);
}

bool listener_start(struct listener *listener, const struct world *world, const char *path,
                    struct error *error)
{
    log_configure((enum log_level)listener->log_level, listener->log_json);
    if (!resolve(listener, error) || !complete_access(listener, error)) {
        return false;
    }
    struct nav_choice choice;
    if (!bake_choose(listener->command, path, world, (enum nav_planner)listener->planner, &choice,
                     error)) {
        return false;
    }
    bake_init(&listener->bake);
    listener->bake.options.planner = choice.planner;
    listener->nav = nav_create(world, &listener->bake.options);
    int32_t smallest_mm = sim_usable_radius_mm(world->radii_mm.items[0]);
    if (!nav_prepare(listener->nav, smallest_mm, error) ||
        !bake_check_walkable(world, listener->nav, smallest_mm, error)) {
        return error_prefix(error, "%s", path);
    }
    listener->server = server_create(world, listener->nav, choose_options(listener, path), error);
    if (listener->server && server_await_start(listener->server)) {
        announce(listener);
    }
    return listener->server != NULL;
}

void listener_finish(struct listener *listener)
{
    server_destroy(listener->server);
    nav_destroy(listener->nav);
    bake_finish(&listener->bake);
}
