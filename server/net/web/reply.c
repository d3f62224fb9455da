#include "net/web/reply.h"

#include <libwebsockets.h>
#include <string.h>

enum {
    HEADER_BYTES = 1024,
    PIECE_BYTES = 32 << 10,
    // A reader that takes nothing for this long is dropped.
    STALL_S = 10,
};

// The pages load nothing from elsewhere, and no other page may frame them or embed their data.
static const char *const FIXED_HEADERS[][2] = {
    {"connection:", "close"},
    {"cache-control:", "no-store"},
    {"x-content-type-options:", "nosniff"},
    {"cross-origin-resource-policy:", "same-origin"},
    {"content-security-policy:", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
};

static bool write_headers(const struct http_response *response, struct lws *connection)
{
    unsigned char buffer[LWS_PRE + HEADER_BYTES];
    unsigned char *start = buffer + LWS_PRE;
    unsigned char *next = start;
    unsigned char *end = buffer + sizeof buffer;
    if (lws_add_http_common_headers(connection, response->code, response->type, response->body.size,
                                    &next, end)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(FIXED_HEADERS); i++) {
        const char *value = FIXED_HEADERS[i][1];
        if (lws_add_http_header_by_name(connection, (const unsigned char *)FIXED_HEADERS[i][0],
                                        (const unsigned char *)value, (int)strlen(value), &next,
                                        end)) {
            return false;
        }
    }
    return lws_finalize_write_http_header(connection, start, &next, end) == 0;
}

bool reply_begin(struct reply *reply, struct lws *connection)
{
    bool wants_body = lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI) == 0;
    reply->begun = true;
    return write_headers(&reply->response, connection) && wants_body &&
           reply_continue(reply, connection);
}

bool reply_continue(struct reply *reply, struct lws *connection)
{
    if (!reply->begun) {
        return true;
    }
    size_t left = reply->response.body.size - reply->sent;
    if (left == 0) {
        return false;
    }
    unsigned char buffer[LWS_PRE + PIECE_BYTES];
    size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
    memcpy(buffer + LWS_PRE, (const uint8_t *)reply->response.body.data + reply->sent, size);
    reply->sent += size;
    if (lws_write(connection, buffer + LWS_PRE, size, LWS_WRITE_HTTP) < 0) {
        return false;
    }
    // This follows the last piece too, since being writable again shows that all of it has gone.
    lws_set_timeout(connection, PENDING_TIMEOUT_HTTP_CONTENT, STALL_S);
    lws_callback_on_writable(connection);
    return true;
}

void reply_finish(struct reply *reply)
{
    free(reply->response.owned);
    *reply = (struct reply){0};
}
