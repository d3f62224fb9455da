#include "net/web/headers.h"

#include <arpa/inet.h>
#include <libwebsockets.h>
#include <string.h>
#include <time.h>

// Returns NULL for a header that is absent. The caller frees the result.
static char *copy_header(struct lws *connection, enum lws_token_indexes token)
{
    int length = lws_hdr_total_length(connection, token);
    if (length <= 0) {
        return NULL;
    }
    char *text = memory_alloc((size_t)length + 2, 1);
    lws_hdr_copy(connection, text, length + 2, token);
    return text;
}

static bool is_forwarded(struct lws *connection)
{
    static const char forwarded[] = "forwarded:";
    return lws_hdr_total_length(connection, WSI_TOKEN_X_FORWARDED_FOR) > 0 ||
           lws_hdr_total_length(connection, WSI_TOKEN_HTTP_X_REAL_IP) > 0 ||
           lws_hdr_total_length(connection, WSI_TOKEN_HTTP_VIA) > 0 ||
           lws_hdr_custom_length(connection, forwarded, (int)strlen(forwarded)) > 0;
}

// An address that cannot be read is given as the broadcast address, which is never trusted.
uint32_t headers_peer_address(struct lws *connection)
{
    struct sockaddr_in peer = {.sin_addr.s_addr = INADDR_BROADCAST};
    getpeername(lws_get_socket_fd(connection), (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    return ntohl(peer.sin_addr.s_addr);
}

enum http_trust headers_trust(struct lws *connection, const struct allowlist *allowlist,
                              struct error *refusal)
{
    struct in_addr peer = {htonl(headers_peer_address(connection))};
    struct sockaddr_in own = {0};
    getsockname(lws_get_socket_fd(connection), (struct sockaddr *)&own, &(socklen_t){sizeof own});
    char peer_address[INET_ADDRSTRLEN];
    char own_address[INET_ADDRSTRLEN];
    char *host = copy_header(connection, WSI_TOKEN_HOST);
    char *origin = copy_header(connection, WSI_TOKEN_ORIGIN);
    struct request_source source = {
        .host = host,
        .origin = origin,
        .forwarded = is_forwarded(connection),
        .peer_address = inet_ntop(AF_INET, &peer, peer_address, sizeof peer_address),
        .own_address = inet_ntop(AF_INET, &own.sin_addr, own_address, sizeof own_address),
    };
    enum http_trust trust = allowlist_trust(allowlist, &source, refusal);
    free(host);
    free(origin);
    return trust;
}

bool headers_admit(struct lws *connection, const struct policy *policy, bool is_local,
                   struct grant *grant, struct error *error)
{
    static const char scheme[] = "Bearer ";
    char *text = copy_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION);
    struct credentials credentials = {
        .role = ROLE_PLAYER,
        .token = text && strncmp(text, scheme, strlen(scheme)) == 0 ? text + strlen(scheme) : NULL,
        .local = is_local,
        .is_exposed = !address_is_loopback(headers_peer_address(connection)),
        .now_s = time(NULL),
    };
    bool is_admitted = policy_admit(policy, credentials, grant, error) == 0;
    free(text);
    return is_admitted;
}

void headers_read_arguments(struct lws *connection, struct http_request *request)
{
    for (int i = 0;; i++) {
        int length = lws_hdr_fragment_length(connection, WSI_TOKEN_HTTP_URI_ARGS, i);
        if (length <= 0) {
            return;
        }
        char *argument = memory_alloc((size_t)length + 1, 1);
        lws_hdr_copy_fragment(connection, argument, length + 1, WSI_TOKEN_HTTP_URI_ARGS, i);
        ARRAY_PUSH(request->arguments, argument);
    }
}

size_t headers_content_length(struct lws *connection)
{
    char *text = copy_header(connection, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    size_t length = text ? (size_t)strtoull(text, NULL, 10) : 0;
    free(text);
    return length;
}
