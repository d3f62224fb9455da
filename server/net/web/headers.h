// Reads what libwebsockets has parsed of a request.
#pragma once

#include "net/access/policy.h"
#include "net/web/allowlist.h"
#include "net/web/exchange.h"

struct lws;

// See allowlist_trust.
enum http_trust headers_trust(struct lws *connection, const struct gate *gate,
                              struct error *refusal);

// Asks the policy what a player would get with the token in "Authorization: Bearer", or with none.
bool headers_admit(struct lws *connection, const struct policy *policy, bool is_local,
                   struct grant *grant, struct error *error);

// The IPv4 address of the other end, in the machine's own byte order.
uint32_t headers_peer_address(struct lws *connection);

void headers_read_arguments(struct lws *connection, struct http_request *request);

// 0 if the request gives none.
size_t headers_content_length(struct lws *connection);
