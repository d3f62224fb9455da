#include "cluster/core/request_queue.h"

#include <assert.h>

void request_queue_add(struct request_queue *queue, const struct message *request,
                       uint64_t session_id, int64_t now_ms)
{
    ARRAY_PUSH(queue->list, (struct queued_request){message_copy(request), session_id, now_ms});
    queue->bytes += message_copy_size(request);
}

void request_queue_drop_first(struct request_queue *queue)
{
    assert(request_queue_length(queue) > 0);
    struct message *request = queue->list.items[queue->first++].request;
    queue->bytes -= message_copy_size(request);
    free(request);
    ARRAY_DROP_TAKEN(queue->list, queue->first);
    if (queue->list.count == 0) {
        ARRAY_FREE(queue->list);
    }
}

void request_queue_clear(struct request_queue *queue)
{
    while (request_queue_length(queue) > 0) {
        request_queue_drop_first(queue);
    }
}
