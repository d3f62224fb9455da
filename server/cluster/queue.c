#include "cluster/queue.h"

void queue_add(struct queue *queue, const struct message *request, int64_t now_ms)
{
    ARRAY_PUSH(queue->list, (struct waiting){message_copy(request), now_ms});
    queue->bytes += message_copy_size(request);
}

void queue_drop_first(struct queue *queue)
{
    struct message *request = queue->list.items[queue->first++].request;
    queue->bytes -= message_copy_size(request);
    free(request);
    ARRAY_DROP_TAKEN(queue->list, queue->first);
    if (queue->list.count == 0) {
        ARRAY_FREE(queue->list);
    }
}

void queue_clear(struct queue *queue)
{
    while (queue_length(queue) > 0) {
        queue_drop_first(queue);
    }
}
