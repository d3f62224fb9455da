// An HTTP request and its response, as a route sees them.
#pragma once

#include "proto/batch.h"
#include "shared/base/error.h"

#include <jansson.h>

enum http_code {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHENTICATED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_LENGTH_REQUIRED = 411,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
    HTTP_FAILED = 500,
    HTTP_UNAVAILABLE = 503,
};

struct http_request {
    // Each is "name=value", decoded.
    ARRAY(char *) arguments;
    ARRAY(char) body;
};

// A response of all zeros has not been filled in yet.
struct http_response {
    enum http_code code;
    const char *type;
    struct bytes body;
    // Freed once the response has been sent. May be NULL.
    void *owned;
};

// Returns a value from the query string, or NULL.
const char *http_argument(const struct http_request *request, const char *name);
void http_request_finish(struct http_request *request);

// Responds with a line of plain text.
void http_reply_text(struct http_response *response, enum http_code code, const char *text);
// Responds with JSON, and releases `value`.
void http_reply_json(struct http_response *response, json_t *value);
// Responds with `data`, which came from malloc, and takes ownership of it.
void http_reply_owned(struct http_response *response, const char *type, void *data, size_t size);
