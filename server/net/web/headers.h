// Reads what libwebsockets has parsed of a request.
#pragma once

#include "net/web/exchange.h"
#include "net/web/gate.h"

struct lws;

// See gate_judge.
enum gate_standing headers_judge(struct lws *connection, const struct gate *gate,
                                 struct error *refusal);

void headers_read_arguments(struct lws *connection, struct http_request *request);

// 0 if the request gives none.
size_t headers_content_length(struct lws *connection);
