// A replica's two queues: messages on their way to the server, and events for the game.
#pragma once

#include "client/src/replica/replica.h"

// Gathers messages into packets that the server will take. All zeros is an empty one.
struct replica_outbox {
    ARRAY(struct batch) packets;
    // How many of the packets have been handed out.
    size_t taken;
    struct batch scratch;
};

void outbox_add(struct replica_outbox *outbox, const struct message *message);
// The packet is valid until the next one is asked for.
bool outbox_take(struct replica_outbox *outbox, struct bytes *packet);
void outbox_finish(struct replica_outbox *outbox);

struct replica_queued_event {
    enum replica_event_kind kind;
    struct message *message;
};

// Holds at most REPLICA_EVENT_LIMIT events. All zeros is an empty one.
struct replica_event_queue {
    ARRAY(struct replica_queued_event) events;
    size_t first;
    // The message that was last handed out.
    struct message *lent;
};

// Copies the message.
void event_queue_add(struct replica_event_queue *queue, enum replica_event_kind kind,
                     const struct message *message);
bool event_queue_take(struct replica_event_queue *queue, struct replica_event *event);
void event_queue_finish(struct replica_event_queue *queue);
