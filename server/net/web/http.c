#include "net/web/http.h"

#include "net/ops/log.h"
#include "net/web/headers.h"
#include "net/web/listener.h"
#include "net/web/reply.h"
#include "net/web/websocket.h"

#include <libwebsockets.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>

enum {
    // The port takes this many connections beyond the policy's limit on clients.
    SPARE_CONNECTIONS = 1024,
    // These are left for the rest of the process, and for connections that are closing.
    RESERVED_DESCRIPTORS = 128,
    // If descriptors are scarce, sessions leave this many connections to everything else.
    LEAST_SPARE_CONNECTIONS = 32,
    // Browsers send the cookies of every other program that has used the same host name.
    HEADER_LIMIT_BYTES = 16 << 10,
    // A WebSocket is pinged this often, and dropped after so long with no pong.
    PING_S = 10,
    SILENCE_S = 30,
};

struct http {
    uv_loop_t *loop;
    struct http_options options;
    ARRAY(struct http_route) routes;
    // libwebsockets clears this once it has freed the context.
    struct lws_context *context;
    struct http_listener *listener;
    size_t connection_limit;
    // The number of WebSockets that have logged in.
    size_t login_count;
    bool stopping;
};

// The state of one connection. libwebsockets allocates and zeroes it.
struct http_client {
    struct http_route route;
    struct http_request request;
    struct reply reply;
    struct websocket socket;
    // The connection is counted in `login_count`.
    bool has_login;
};

static int64_t time_ms(const struct http *http)
{
    return http->options.time_ms(http->options.context);
}

static const struct http_route *find_route(const struct http *http, const char *path)
{
    for (size_t i = 0; i < http->routes.count; i++) {
        if (strcmp(http->routes.items[i].path, path) == 0) {
            return &http->routes.items[i];
        }
    }
    return NULL;
}

static bool has_method(struct lws *connection, enum lws_token_indexes method)
{
    return lws_hdr_total_length(connection, method) > 0;
}

// The next two return HTTP_OK, or the code and cause of a refusal.

static enum http_code check_right(const struct http *http, enum http_right right,
                                  struct lws *connection, bool is_local, struct error *cause)
{
    if (!http->options.gateway || right == HTTP_FOR_ANYONE) {
        return HTTP_OK;
    }
    struct grant grant;
    if (!headers_admit(connection, gateway_policy(http->options.gateway), is_local, &grant,
                       cause)) {
        return HTTP_UNAUTHENTICATED;
    }
    error_set(cause, "only for clients that may see everything");
    return right == HTTP_FOR_CLIENTS || grant.sees_all ? HTTP_OK : HTTP_FORBIDDEN;
}

static enum http_code admit(const struct http *http, const struct http_route *route,
                            struct lws *connection, struct error *cause)
{
    if (!route) {
        error_set(cause, "not found");
        return HTTP_NOT_FOUND;
    }
    error_set(cause, "only for callers on the server's own machine");
    enum http_trust trust = headers_trust(connection, &http->options.allowlist, cause);
    if (trust < route->min_trust) {
        return HTTP_FORBIDDEN;
    }
    enum http_code code = check_right(http, route->right, connection, trust == TRUST_LOCAL, cause);
    if (code != HTTP_OK) {
        return code;
    }
    bool takes_body = route->body_limit > 0;
    bool reads =
        has_method(connection, WSI_TOKEN_GET_URI) || has_method(connection, WSI_TOKEN_HEAD_URI);
    if (takes_body ? !has_method(connection, WSI_TOKEN_POST_URI) : !reads) {
        error_set(cause, "use %s", takes_body ? "POST" : "GET");
        return HTTP_WRONG_METHOD;
    }
    size_t length = headers_content_length(connection);
    if (takes_body && length == 0) {
        error_set(cause, "send a body, with its Content-Length");
        return HTTP_LENGTH_REQUIRED;
    }
    if (length > route->body_limit) {
        error_set(cause, "the body may have at most %zu bytes", route->body_limit);
        return HTTP_TOO_LARGE;
    }
    return HTTP_OK;
}

static bool answer(struct http_client *client, struct lws *connection)
{
    client->route.handle(client->route.context, &client->request, &client->reply.response);
    return reply_begin(&client->reply, connection);
}

static bool begin_request(const struct http *http, struct http_client *client,
                          struct lws *connection, const char *path)
{
    const struct http_route *route = find_route(http, path);
    struct error cause;
    enum http_code code = admit(http, route, connection, &cause);
    if (code != HTTP_OK) {
        http_reply_text(&client->reply.response, code, cause.text);
        reply_begin(&client->reply, connection);
        return false;
    }
    client->route = *route;
    headers_read_arguments(connection, &client->request);
    return route->body_limit > 0 || answer(client, connection);
}

static bool add_to_body(struct http_client *client, const void *piece, size_t length)
{
    if (client->request.body.count + length > client->route.body_limit) {
        return false;
    }
    ARRAY_APPEND(client->request.body, piece, length);
    return true;
}

static bool admit_upgrade(const struct http *http, struct lws *connection, char *protocol)
{
    // A server may ignore an offer to upgrade (RFC 9110, 7.8). libwebsockets has no way to say so,
    // but it serves the plain request if the header that it lends here names no protocol it knows.
    if (strcasecmp(protocol, "h2c") == 0) {
        protocol[0] = '-';
        return true;
    }
    struct reply reply = {0};
    struct error cause;
    char path[sizeof "/ws"] = "";
    lws_hdr_copy(connection, path, sizeof path, WSI_TOKEN_GET_URI);
    if (!http->options.gateway || strcmp(path, "/ws") != 0 ||
        strcasecmp(protocol, "websocket") != 0) {
        http_reply_text(&reply.response, HTTP_NOT_FOUND, "there is no such upgrade here");
    } else if (headers_trust(connection, &http->options.allowlist, &cause) == TRUST_FOREIGN) {
        http_reply_text(&reply.response, HTTP_FORBIDDEN, cause.text);
    } else {
        return true;
    }
    reply_begin(&reply, connection);
    reply_finish(&reply);
    return false;
}

static void open_socket(const struct http *http, struct http_client *client, struct lws *connection)
{
    struct error ignored;
    bool trusted = headers_trust(connection, &http->options.allowlist, &ignored) == TRUST_LOCAL;
    websocket_open(&client->socket, connection, http->options.gateway, trusted, time_ms(http));
}

// With few descriptors, the port fills up before the gateway, and must keep room for /healthz.
static bool receive(struct http *http, struct http_client *client, struct bytes piece)
{
    struct websocket *socket = &client->socket;
    if (!client->has_login && socket->gateway &&
        http->login_count + LEAST_SPARE_CONNECTIONS >= http->connection_limit) {
        struct message_error cause = {REFUSAL_LIMIT,
                                      "the server is full, since it may open no more files"};
        gateway_reject(socket->gateway, socket->connection_id, cause, time_ms(http));
    }
    bool goes_on = websocket_receive(socket, piece, time_ms(http));
    if (!client->has_login && websocket_has_login(socket)) {
        client->has_login = true;
        http->login_count++;
    }
    return goes_on;
}

static bool has_session(struct lws *connection)
{
    const struct http_client *client = lws_wsi_user(connection);
    return client && websocket_has_login(&client->socket);
}

static void end_client(struct http *http, struct http_client *client)
{
    http->login_count -= client->has_login;
    client->has_login = false;
    if (client->socket.gateway && !http->stopping) {
        websocket_leave(&client->socket, time_ms(http));
    }
    websocket_finish(&client->socket);
    http_request_finish(&client->request);
    reply_finish(&client->reply);
}

// Returns false to close the connection.
static bool serve(struct http *http, struct http_client *client, struct lws *connection,
                  enum lws_callback_reasons reason, struct bytes input)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return begin_request(http, client, connection, (const char *)input.data);
    case LWS_CALLBACK_HTTP_BODY:
        return add_to_body(client, input.data, input.size);
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return client->reply.begun || answer(client, connection);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return reply_continue(&client->reply, connection);
    case LWS_CALLBACK_ESTABLISHED:
        open_socket(http, client, connection);
        return true;
    case LWS_CALLBACK_RECEIVE:
        return http->stopping || receive(http, client, input);
    case LWS_CALLBACK_RECEIVE_PONG:
        websocket_receive_pong(&client->socket);
        return true;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_write(&client->socket);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        websocket_receive_close(&client->socket, input);
        return true;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL:
        end_client(http, client);
        return true;
    default:
        return true;
    }
}

static struct http *http_of(const struct lws *connection)
{
    return lws_context_user(lws_get_context(connection));
}

static int handle(struct lws *connection, enum lws_callback_reasons reason, void *session,
                  void *input, size_t length)
{
    bool goes_on = true;
    if (reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE) {
        goes_on = admit_upgrade(http_of(connection), connection, input);
    } else if (reason == LWS_CALLBACK_WSI_DESTROY) {
        http_listener_remove(http_of(connection)->listener, connection);
    } else if (session) {
        goes_on =
            serve(http_of(connection), session, connection, reason, (struct bytes){input, length});
    }
    return goes_on ? 0 : -1;
}

static void report_health(void *context, const struct http_request *request,
                          struct http_response *response)
{
    (void)request;
    const struct http_options *options = context;
    struct error error;
    if (options->is_healthy && !options->is_healthy(options->context, &error)) {
        http_reply_text(response, HTTP_UNAVAILABLE, error.text);
    } else {
        http_reply_text(response, HTTP_OK, "ok");
    }
}

static const struct lws_protocols PROTOCOLS[] = {
    {.name = "wend", .callback = handle, .per_session_data_size = sizeof(struct http_client)},
    {0},
};

static const lws_retry_bo_t IDLE_POLICY = {
    .secs_since_valid_ping = PING_S,
    .secs_since_valid_hangup = SILENCE_S,
};

// Returns how many connections the process's limit on open files leaves room for.
static size_t count_connections(const struct http_options *options)
{
    size_t clients = options->gateway ? (size_t)gateway_policy(options->gateway)->peer_limit : 0;
    size_t wanted = clients + SPARE_CONNECTIONS + RESERVED_DESCRIPTORS;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_max >= wanted) {
        return wanted - RESERVED_DESCRIPTORS;
    }
    size_t count = (size_t)max_i64((int64_t)files.rlim_max - RESERVED_DESCRIPTORS,
                                   2 * LEAST_SPARE_CONNECTIONS);
    if (count - LEAST_SPARE_CONNECTIONS < clients) {
        log_write(
            LOG_INFO,
            "the hard limit on open files leaves room for %zu WebSocket clients; raise it to %zu",
            count - LEAST_SPARE_CONNECTIONS, wanted);
    }
    return count;
}

// libwebsockets sizes its table of descriptors by the soft limit on open files, which may be too
// low or in the millions. Given a size of its own, it would search the whole table for each event.
static struct lws_context *create_context(const struct lws_context_creation_info *info,
                                          size_t descriptors)
{
    struct rlimit before = {0};
    getrlimit(RLIMIT_NOFILE, &before);
    struct rlimit fitting = {descriptors < before.rlim_max ? descriptors : before.rlim_max,
                             before.rlim_max};
    setrlimit(RLIMIT_NOFILE, &fitting);
    struct lws_context *context = lws_create_context(info);
    if (before.rlim_cur > fitting.rlim_cur) {
        setrlimit(RLIMIT_NOFILE, &before);
    }
    return context;
}

// Returns NULL on an error.
static struct lws_vhost *start_library(struct http *http)
{
    void *loops[] = {http->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = loops,
        .pcontext = &http->context,
        .protocols = PROTOCOLS,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .user = http,
        .max_http_header_data = HEADER_LIMIT_BYTES,
        .retry_and_idle_policy = &IDLE_POLICY,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    http->context = create_context(&info, http->connection_limit + RESERVED_DESCRIPTORS);
    return http->context ? lws_create_vhost(http->context, &info) : NULL;
}

static void free_http(struct http *http)
{
    http->stopping = true;
    // The first call only begins to close the handles. The second frees the memory.
    if (http->context) {
        lws_context_destroy(http->context);
        uv_run(http->loop, UV_RUN_DEFAULT);
    }
    if (http->context) {
        lws_context_destroy(http->context);
    }
    http_listener_destroy(http->listener);
    ARRAY_FREE(http->routes);
    free(http);
}

struct http *http_create(uv_loop_t *loop, struct http_options options, struct error *error)
{
    size_t limit = count_connections(&options);
    struct http_listener *listener = http_listener_create(
        (struct http_listener_options){options.address, options.port, limit, has_session}, error);
    if (!listener) {
        return NULL;
    }
    struct http *http = memory_alloc(1, sizeof *http);
    *http = (struct http){loop, options, .listener = listener, .connection_limit = limit};
    struct lws_vhost *host = start_library(http);
    if (!host) {
        error_set(error, "cannot start libwebsockets; is its libuv plug-in installed "
                         "(libwebsockets-evlib-uv)?");
        free_http(http);
        return NULL;
    }
    http_listener_start(listener, loop, host);
    http_add_route(http, (struct http_route){"/healthz", report_health, &http->options,
                                             .min_trust = TRUST_FOREIGN});
    return http;
}

void http_destroy(struct http *http)
{
    if (http) {
        http_listener_stop(http->listener);
        free_http(http);
    }
}

void http_add_route(struct http *http, struct http_route route)
{
    ARRAY_PUSH(http->routes, route);
}

uint16_t http_port(const struct http *http)
{
    return http_listener_port(http->listener);
}
