// Requests that wait, in order.
#pragma once

#include "proto/message.h"

struct waiting {
    struct message *request;
    int64_t since_ms;
};

// All zeros is an empty one.
struct queue {
    ARRAY(struct waiting) list;
    size_t first;
    size_t bytes;
};

static inline size_t queue_length(const struct queue *queue)
{
    return queue->list.count - queue->first;
}

// It must not be empty.
static inline struct waiting queue_first(const struct queue *queue)
{
    return queue->list.items[queue->first];
}

// Copies the request.
void queue_add(struct queue *queue, const struct message *request, int64_t now_ms);
void queue_drop_first(struct queue *queue);
void queue_clear(struct queue *queue);
