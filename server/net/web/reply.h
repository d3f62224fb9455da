// Writes a response to a connection, a piece at a time. Each connection serves one request.
#pragma once

#include "net/web/exchange.h"

struct lws;

// A reply of all zeros has not begun.
struct reply {
    struct http_response response;
    bool begun;
    size_t sent;
};

// Each returns false once the connection is to close, since all is written or a write has failed.
// Call reply_continue whenever the connection is writable.
bool reply_begin(struct reply *reply, struct lws *connection);
bool reply_continue(struct reply *reply, struct lws *connection);

void reply_finish(struct reply *reply);
