#include "net/server.h"

#include "net/enet/udp.h"
#include "net/ops/load_shedding.h"
#include "net/ops/log.h"
#include "net/search_workers.h"
#include "net/web/http.h"
#include "net/web/pages.h"
#include "shared/base/time_units.h"

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    // Each service scans all of ENet's slots. With this many connections, a service for each
    // datagram would fill the core, so datagrams wait for the next timer.
    BUSY_CONNECTIONS = 128,
    STALL_MS = 1000,
};

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

struct server {
    uv_loop_t loop;
    struct gateway *gateway;
    struct udp *udp;
    struct http *http;
    struct view_routes view_routes;
    struct sim_driver driver;
    // The handles are started only after everything above has been created.
    struct search_workers search_workers;
    uv_poll_t readable;
    uv_timer_t timer;
    uv_async_t woken;
    uv_signal_t signals[COUNT_OF(STOP_SIGNALS)];
    uint64_t epoch_ns;
    int32_t tick_ms;
    int64_t next_tick_ms;
    // How long the loop had worked when the last tick began.
    uint64_t busy_ns;
    struct load_shedding load_shedding;
    enum session_store_state state;
    bool stopping;
    bool (*on_update)(void *context);
    void *context;
};

static int64_t time_ms(const struct server *server)
{
    return (int64_t)((uv_hrtime() - server->epoch_ns) / NS_PER_MS);
}

static int64_t unix_s(void)
{
    return time(NULL);
}

static int64_t cpu_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * 1000 * 1000 + time.tv_nsec / 1000;
}

static void update_session_store(struct server *server)
{
    if (!server->driver.session_store) {
        return;
    }
    enum session_store_state state = gateway_update_session_store(server->gateway, time_ms(server));
    if (state != server->state) {
        server->state = state;
        uv_stop(&server->loop);
    }
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)events;
    struct server *server = handle->data;
    udp_service(server->udp, time_ms(server));
    update_session_store(server);
    // libuv stops watching a socket that has reported an error.
    if (status < 0) {
        uv_poll_start(handle, UV_READABLE, on_readable);
    }
}

static bool is_busy(const struct server *server)
{
    const struct metrics *metrics = gateway_metrics(server->gateway);
    return metrics->connects - metrics->disconnects >= BUSY_CONNECTIONS;
}

// Sends what has come about between two timers. A busy server leaves that to the next one.
static void send_promptly(struct server *server)
{
    update_session_store(server);
    if (!is_busy(server)) {
        gateway_send_replies(server->gateway);
        udp_service(server->udp, time_ms(server));
    }
}

static void on_woken(uv_async_t *handle)
{
    send_promptly(handle->data);
}

static void on_search_ready(void *context, uint64_t plan)
{
    struct server *server = context;
    gateway_end_search(server->gateway, plan, time_ms(server));
    send_promptly(server);
}

static void wake(void *context)
{
    uv_async_send(&((struct server *)context)->woken);
}

static void watch_socket_unless_busy(struct server *server)
{
    if (is_busy(server)) {
        uv_poll_stop(&server->readable);
    } else if (!uv_is_active((uv_handle_t *)&server->readable)) {
        uv_poll_start(&server->readable, UV_READABLE, on_readable);
    }
}

// A tick's time is all that the loop did since the last one, whatever that was for.
static void time_tick(struct server *server, int64_t now_ms)
{
    uint64_t busy_ns = uv_hrtime() - server->epoch_ns - uv_metrics_idle_time(&server->loop);
    uint64_t tick_ns = busy_ns - server->busy_ns;
    server->busy_ns = busy_ns;
    histogram_add(&gateway_metrics(server->gateway)->ticks, tick_ns);
    load_shedding_update(&server->load_shedding, is_busy(server) ? tick_ns : 0, now_ms);
    gateway_skip_ticks(server->gateway, server->load_shedding.skipped_ticks);
    if (now_ms - server->next_tick_ms >= STALL_MS) {
        log_write(LOG_WARN, "a tick is %lld ms late", (long long)(now_ms - server->next_tick_ms));
    }
}

static void on_timer(uv_timer_t *handle)
{
    struct server *server = handle->data;
    int64_t now_ms = time_ms(server);
    gateway_work(server->gateway, now_ms);
    if (now_ms >= server->next_tick_ms) {
        time_tick(server, now_ms);
        server->next_tick_ms = now_ms - now_ms % server->tick_ms + server->tick_ms;
        udp_check_slots(server->udp, now_ms);
    }
    gateway_tick(server->gateway, now_ms);
    gateway_send_replies(server->gateway);
    udp_service(server->udp, time_ms(server));
    update_session_store(server);
    watch_socket_unless_busy(server);
    if (server->on_update && !server->on_update(server->context)) {
        uv_stop(&server->loop);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    log_write(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    struct server *server = handle->data;
    if (server->driver.session_store && !server->stopping) {
        server->stopping = true;
        server->driver.session_store->stop(server->driver.context);
    } else {
        server->state = SESSION_STORE_ENDED;
        uv_stop(handle->loop);
    }
}

static void start_handles(struct server *server)
{
    // A reader that hangs up must not end the server.
    signal(SIGPIPE, SIG_IGN);
    uv_loop_configure(&server->loop, UV_METRICS_IDLE_TIME);
    uv_poll_init_socket(&server->loop, &server->readable, udp_socket(server->udp));
    server->readable.data = server;
    uv_poll_start(&server->readable, UV_READABLE, on_readable);
    uv_timer_init(&server->loop, &server->timer);
    server->timer.data = server;
    uv_timer_start(&server->timer, on_timer, UDP_SERVICE_MS, UDP_SERVICE_MS);
    struct search_workers_options search_options = {
        .searches = gateway_searches(server->gateway),
        // The loop keeps a core for itself, if there is more than one.
        .thread_count = uv_available_parallelism() - 1,
        .on_ready = on_search_ready,
        .context = server,
    };
    search_workers_start(&server->search_workers, &server->loop, search_options);
    uv_async_init(&server->loop, &server->woken, on_woken);
    server->woken.data = server;
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_signal_init(&server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_signal, STOP_SIGNALS[i]);
    }
}

static int64_t read_clock(void *context)
{
    return time_ms(context);
}

static bool is_healthy(void *context, struct error *error)
{
    const struct sim_driver *driver = &((struct server *)context)->driver;
    const char *cause = driver->trouble ? driver->trouble(driver->context) : NULL;
    return !cause || error_set(error, "%s", cause);
}

static void report_metrics(void *context, const struct http_request *request,
                           struct http_response *response)
{
    (void)request;
    const struct server *server = context;
    struct gateway *gateway = server->gateway;
    char *text = metrics_text(gateway_metrics(gateway), gateway_sim(gateway),
                              gateway_interest(gateway), &server->driver);
    http_reply_owned(response, "text/plain; version=0.0.4; charset=utf-8", text, strlen(text));
}

static void start_http(struct server *server, const struct server_options *options,
                       struct error *error)
{
    struct http_options http_options = {
        .address = options->address,
        .port = options->http_port,
        .allowlist = options->allowlist,
        .gateway = server->gateway,
        .time_ms = read_clock,
        .context = server,
        .is_healthy = is_healthy,
    };
    server->http = http_create(&server->loop, http_options, error);
    if (server->http) {
        http_add_route(server->http, (struct http_route){"/metrics", report_metrics, server,
                                                         .min_trust = TRUST_FOREIGN});
        pages_add_routes(server->http, PAGE_VIEWER);
        view_routes_add(server->http, &server->view_routes);
    }
}

struct server *server_create(const struct world *world, struct nav *nav,
                             struct server_options options, struct error *error)
{
    struct server *server = memory_alloc(1, sizeof *server);
    int failure = uv_loop_init(&server->loop);
    if (failure) {
        error_set(error, "cannot start the event loop: %s", uv_strerror(failure));
        free(server);
        return NULL;
    }
    server->driver = options.driver;
    server->tick_ms = options.tick_ms > 0 ? options.tick_ms : GATEWAY_TICK_MS;
    struct gateway_options gateway_options = {
        .tick_ms = server->tick_ms,
        .view_range_mm = options.view_range_mm,
        .policy = options.policy,
        .unix_s = unix_s,
        .cpu_us = cpu_us,
        .driver = options.driver,
    };
    server->gateway = gateway_create(world, nav, gateway_options, error);
    if (server->gateway) {
        server->udp = udp_create(server->gateway, options.address, options.port, error);
    }
    if (server->udp) {
        server->view_routes = (struct view_routes){options.name, world, nav, .serves_players = true,
                                                   .find_misses = options.find_misses};
        start_http(server, &options, error);
    }
    if (!server->http) {
        server_destroy(server);
        return NULL;
    }
    server->epoch_ns = uv_hrtime();
    start_handles(server);
    if (options.driver.session_store) {
        struct server_endpoint server_endpoint = {options.address, server_port(server),
                                                  server_http_port(server), wake, server};
        options.driver.session_store->open(options.driver.context,
                                           gateway_session_host(server->gateway), server_endpoint);
    }
    return server;
}

void server_destroy(struct server *server)
{
    if (!server) {
        return;
    }
    if (server->http) {
        search_workers_stop(&server->search_workers);
        if (server->driver.session_store) {
            server->driver.session_store->close(server->driver.context);
        }
        gateway_flush(server->gateway);
        uv_close((uv_handle_t *)&server->woken, NULL);
        uv_close((uv_handle_t *)&server->readable, NULL);
        uv_close((uv_handle_t *)&server->timer, NULL);
    }
    udp_destroy(server->udp);
    for (size_t i = 0; server->http && i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    }
    http_destroy(server->http);
    view_routes_finish(&server->view_routes);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    int busy = uv_loop_close(&server->loop);
    assert(!busy);
    (void)busy;
    gateway_destroy(server->gateway);
    free(server);
}

uint16_t server_port(const struct server *server)
{
    return udp_port(server->udp);
}

uint16_t server_http_port(const struct server *server)
{
    return http_port(server->http);
}

bool server_await_start(struct server *server)
{
    if (server->driver.session_store) {
        uv_run(&server->loop, UV_RUN_DEFAULT);
    }
    return server->state != SESSION_STORE_ENDED;
}

void server_run(struct server *server, bool (*on_update)(void *context), void *context)
{
    server->on_update = on_update;
    server->context = context;
    if (server->state != SESSION_STORE_ENDED) {
        uv_run(&server->loop, UV_RUN_DEFAULT);
    }
}
