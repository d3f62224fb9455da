#include "client/src/replica/queues.h"

void outbox_add(struct replica_outbox *outbox, const struct message *message)
{
    batch_clear(&outbox->scratch);
    batch_add(&outbox->scratch, message);
    // The sum counts two headers, and one more byte covers the growth of the packet's own.
    if (outbox->packets.count == outbox->taken ||
        batch_size(&ARRAY_LAST(outbox->packets)) + batch_size(&outbox->scratch) + 1 >
            PROTO_CLIENT_BATCH_LIMIT) {
        ARRAY_PUSH(outbox->packets, (struct batch){0});
    }
    batch_append(&ARRAY_LAST(outbox->packets), &outbox->scratch);
}

static void drop_packets(struct replica_outbox *outbox)
{
    for (size_t i = 0; i < outbox->packets.count; i++) {
        batch_finish(&outbox->packets.items[i]);
    }
    outbox->packets.count = 0;
    outbox->taken = 0;
}

bool outbox_take(struct replica_outbox *outbox, struct bytes *packet)
{
    if (outbox->taken == outbox->packets.count) {
        drop_packets(outbox);
        return false;
    }
    *packet = batch_bytes(&outbox->packets.items[outbox->taken++]);
    return true;
}

void outbox_finish(struct replica_outbox *outbox)
{
    drop_packets(outbox);
    ARRAY_FREE(outbox->packets);
    batch_finish(&outbox->scratch);
}

void event_queue_add(struct replica_event_queue *queue, enum replica_event_kind kind,
                     const struct message *message)
{
    if (queue->events.count - queue->first == REPLICA_EVENT_LIMIT) {
        free(queue->events.items[queue->first++].message);
    }
    ARRAY_DROP_TAKEN(queue->events, queue->first);
    ARRAY_PUSH(queue->events, (struct replica_queued_event){kind, message_copy(message)});
}

bool event_queue_take(struct replica_event_queue *queue, struct replica_event *event)
{
    free(queue->lent);
    queue->lent = NULL;
    if (queue->first == queue->events.count) {
        return false;
    }
    struct replica_queued_event oldest = queue->events.items[queue->first++];
    queue->lent = oldest.message;
    *event = (struct replica_event){oldest.kind, oldest.message};
    return true;
}

void event_queue_finish(struct replica_event_queue *queue)
{
    for (size_t i = queue->first; i < queue->events.count; i++) {
        free(queue->events.items[i].message);
    }
    free(queue->lent);
    ARRAY_FREE(queue->events);
}
