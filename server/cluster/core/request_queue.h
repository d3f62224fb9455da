// A first-in, first-out queue of clients' requests.
#pragma once

#include "proto/message.h"

struct queued_request {
    struct message *request;
    uint64_t session_id;
    int64_t since_ms;
};

// All zeros is an empty queue.
struct request_queue {
    ARRAY(struct queued_request) list;
    size_t first;
    size_t bytes;
};

static inline size_t request_queue_length(const struct request_queue *queue)
{
    return queue->list.count - queue->first;
}

// The queue must not be empty.
static inline struct queued_request request_queue_first(const struct request_queue *queue)
{
    return queue->list.items[queue->first];
}

// Copies the request.
void request_queue_add(struct request_queue *queue, const struct message *request,
                       uint64_t session_id, int64_t now_ms);
void request_queue_drop_first(struct request_queue *queue);
void request_queue_clear(struct request_queue *queue);
