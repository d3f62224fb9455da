// Reads what libwebsockets has parsed of a request.
#pragma once

#include "net/access/token.h"
#include "net/web/exchange.h"
#include "net/web/gate.h"

struct lws;

// See gate_judge.
enum gate_standing headers_judge(struct lws *connection, const struct gate *gate,
                                 struct error *refusal);

// Fails unless the request has "Authorization: Bearer" with a token that is valid now.
bool headers_check_token(struct lws *connection, const struct key *key, struct error *error);

void headers_read_arguments(struct lws *connection, struct http_request *request);

// 0 if the request gives none.
size_t headers_content_length(struct lws *connection);
