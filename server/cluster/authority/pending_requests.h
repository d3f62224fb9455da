// A set of clients' requests that await their answers, keyed by session and request number.
#pragma once

#include "shared/base/hash_map.h"
#include "shared/base/memory.h"

#include <stdbool.h>

struct pending_request {
    uint64_t session_id;
    uint32_t request;
    // The node that the request went to or came from.
    uint64_t node_id;
    // A client may use one number for several requests.
    size_t count;
};

typedef ARRAY(struct pending_request) pending_request_list;

// All zeros is an empty set.
struct pending_requests {
    struct hash_map map;
};

void pending_requests_finish(struct pending_requests *pending);

// Ignores a request with the number 0, which needs no answer.
void pending_requests_add(struct pending_requests *pending, uint64_t session_id, uint32_t request,
                          uint64_t node_id);
// Returns the request's `node_id`, or 0 if it was not pending.
uint64_t pending_requests_remove(struct pending_requests *pending, uint64_t session_id,
                                 uint32_t request);
bool pending_requests_has_session(const struct pending_requests *pending, uint64_t session_id);
// Removes and returns all requests of one session or of one node. Pass 0 for the other id, and free
// the result.
pending_request_list pending_requests_take(struct pending_requests *pending, uint64_t session_id,
                                           uint64_t node_id);
