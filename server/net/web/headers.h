// Reads what libwebsockets has parsed of a request.
#pragma once

#include "net/access/policy.h"
#include "net/web/allowlist.h"
#include "net/web/exchange.h"

struct lws;

// Applies allowlist_trust to the request.
enum http_trust headers_trust(struct lws *connection, const struct allowlist *allowlist,
                              struct error *refusal);

// Asks the policy what a player would get with the token in "Authorization: Bearer", or with none.
bool headers_admit(struct lws *connection, const struct policy *policy, bool is_local,
                   struct grant *grant, struct error *error);

// Returns the client's IPv4 address, in host byte order.
uint32_t headers_peer_address(struct lws *connection);

void headers_read_arguments(struct lws *connection, struct http_request *request);

// Returns 0 if the request has no Content-Length.
size_t headers_content_length(struct lws *connection);
