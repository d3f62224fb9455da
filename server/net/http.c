#include "net/http.h"

#include "net/port.h"
#include "shared/memory.h"

#include <libwebsockets.h>
#include <string.h>

enum {
    RESPONSE_BYTES = 512,
    // libwebsockets would otherwise size its tables by the process's limit on open files.
    CONNECTION_LIMIT = 1024,
};

struct http {
    uv_loop_t *loop;
    // libwebsockets clears this once it has freed the context.
    struct lws_context *context;
    struct lws_vhost *host;
};

// Returns what the callback should: not 0 closes the connection.
static int respond(struct lws *connection, unsigned status, const char *body)
{
    unsigned char buffer[LWS_PRE + RESPONSE_BYTES];
    unsigned char *start = buffer + LWS_PRE;
    unsigned char *next = start;
    unsigned char *end = buffer + sizeof buffer;
    size_t length = strlen(body);
    if (lws_add_http_common_headers(connection, status, "text/plain", length, &next, end) ||
        lws_finalize_write_http_header(connection, start, &next, end)) {
        return 1;
    }
    memcpy(start, body, length + 1);
    if (lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) == 0 &&
        lws_write(connection, start, length, LWS_WRITE_HTTP_FINAL) < 0) {
        return 1;
    }
    return lws_http_transaction_completed(connection);
}

static int handle(struct lws *connection, enum lws_callback_reasons reason, void *session,
                  void *input, size_t length)
{
    if (reason == LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION) {
        // No WebSocket is served.
        return 1;
    }
    if (reason != LWS_CALLBACK_HTTP) {
        return lws_callback_http_dummy(connection, reason, session, input, length);
    }
    if (strcmp(input, "/healthz") == 0) {
        return respond(connection, HTTP_STATUS_OK, "ok\n");
    }
    return respond(connection, HTTP_STATUS_NOT_FOUND, "not found\n");
}

static const struct lws_protocols PROTOCOLS[] = {{.name = "http", .callback = handle}, {0}};

struct http *http_create(uv_loop_t *loop, const char *address, uint16_t port, struct error *error)
{
    // libwebsockets does not say why it cannot listen.
    if (!port_is_free(address, port, SOCK_STREAM, error)) {
        return NULL;
    }
    struct http *http = memory_alloc(1, sizeof *http);
    void *loops[] = {loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = loops,
        .pcontext = &http->context,
        .protocols = PROTOCOLS,
        .iface = strcmp(address, "0.0.0.0") == 0 ? NULL : address,
        .port = port,
        .fd_limit_per_thread = CONNECTION_LIMIT,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    http->loop = loop;
    http->context = lws_create_context(&info);
    if (!http->context) {
        error_set(error, "cannot start libwebsockets; is its libuv plug-in installed "
                         "(libwebsockets-evlib-uv)?");
        free(http);
        return NULL;
    }
    http->host = lws_create_vhost(http->context, &info);
    if (!http->host) {
        error_set(error, "cannot listen on %s:%u (HTTP)", address, port);
        http_destroy(http);
        return NULL;
    }
    return http;
}

void http_destroy(struct http *http)
{
    if (!http) {
        return;
    }
    // The first call only begins to close the handles. The second frees the memory.
    lws_context_destroy(http->context);
    uv_run(http->loop, UV_RUN_DEFAULT);
    if (http->context) {
        lws_context_destroy(http->context);
    }
    free(http);
}

uint16_t http_port(const struct http *http)
{
    return (uint16_t)lws_get_vhost_listen_port(http->host);
}
