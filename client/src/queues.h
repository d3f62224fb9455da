// A replica's two queues: messages on their way to the server, and events for the game.
#pragma once

#include "client/src/replica.h"

// Gathers messages into packets that the server will take. All zeros is an empty one.
struct outbox {
    ARRAY(struct batch) packets;
    // How many of them have been handed out.
    size_t taken;
    struct batch scratch;
};

void outbox_add(struct outbox *outbox, const struct message *message);
// The packet is valid until the next one is asked for.
bool outbox_take(struct outbox *outbox, struct bytes *packet);
void outbox_finish(struct outbox *outbox);

struct queued_event {
    enum replica_event_kind kind;
    struct message *message;
};

// Holds at most REPLICA_EVENT_LIMIT events. All zeros is an empty one.
struct event_queue {
    ARRAY(struct queued_event) events;
    size_t first;
    // The message that was last handed out.
    struct message *lent;
};

// Copies the message.
void event_queue_add(struct event_queue *queue, enum replica_event_kind kind,
                     const struct message *message);
bool event_queue_take(struct event_queue *queue, struct replica_event *event);
void event_queue_finish(struct event_queue *queue);
