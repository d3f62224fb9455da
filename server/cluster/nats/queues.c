// The queues between the threads: outgoing messages for the sender, and incoming events for
// nats_poll.
#include "cluster/nats/client_state.h"

#include <time.h>

#ifndef CLOCK_BOOTTIME
#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#endif

enum {
    // The queue reaches this length only while NATS accepts nothing, so further messages are
    // dropped.
    OUTGOING_LIMIT = 64 * 1024,
};

int64_t nats_clock_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / NS_PER_MS;
}

static void nats_event_finish(struct nats_event *event)
{
    natsMsg_Destroy(event->message);
    kvEntry_Destroy(event->entry);
    *event = (struct nats_event){0};
}

void nats_events_finish(nats_event_list *events)
{
    for (size_t i = 0; i < events->count; i++) {
        nats_event_finish(&events->items[i]);
    }
    ARRAY_FREE(*events);
}

static void swap(nats_event_list *one, nats_event_list *other)
{
    nats_event_list kept = *one;
    *one = *other;
    *other = kept;
}

void nats_deliver(struct nats_client *nats, struct nats_event event)
{
    pthread_mutex_lock(&nats->lock);
    if (nats->listening) {
        ARRAY_PUSH(nats->incoming, event);
        nats->listener.wake(nats->listener.waker);
    } else {
        nats_event_finish(&event);
    }
    pthread_mutex_unlock(&nats->lock);
}

natsMsg *nats_compose(const char *subject, const char *reply, struct bytes data)
{
    natsMsg *message = NULL;
    if (natsMsg_Create(&message, subject, reply, (const char *)data.data, (int)data.size) !=
        NATS_OK) {
        abort();
    }
    return message;
}

static size_t size_of(const natsMsg *message)
{
    const char *reply = natsMsg_GetReply(message);
    return nats_data_of(message).size + strlen(natsMsg_GetSubject(message)) +
           (reply ? strlen(reply) : 0);
}

void nats_send(struct nats_client *nats, natsMsg *message)
{
    nats->traffic.sent_bytes += size_of(message);
    pthread_mutex_lock(&nats->lock);
    if (nats->connected && nats->outgoing.count < OUTGOING_LIMIT) {
        ARRAY_PUSH(nats->outgoing, (struct nats_event){NATS_EVENT_MESSAGE, .message = message});
        pthread_cond_signal(&nats->has_outgoing);
    } else {
        natsMsg_Destroy(message);
    }
    pthread_mutex_unlock(&nats->lock);
}

void nats_send_to_node(struct nats_client *nats, uint64_t address, struct bytes node_message)
{
    nats_send(nats, nats_compose(nats_subject_for(nats, address, NODE_MESSAGE_TOKEN).text, NULL,
                                 node_message));
}

// Publishing has its own thread because it blocks while the socket is full. Messages are dropped
// during a reconnection, since libnats would buffer them and send them when they are stale.
void *nats_run_sender(void *context)
{
    struct nats_client *nats = context;
    nats_event_list taken = {0};
    do {
        taken.count = 0;
        pthread_mutex_lock(&nats->lock);
        while (nats->outgoing.count == 0 && !nats->stopping) {
            pthread_cond_wait(&nats->has_outgoing, &nats->lock);
        }
        swap(&taken, &nats->outgoing);
        pthread_mutex_unlock(&nats->lock);
        pthread_rwlock_rdlock(&nats->connection_lock);
        for (size_t i = 0; i < taken.count; i++) {
            if (natsConnection_Status(nats->connection) == NATS_CONN_STATUS_CONNECTED) {
                natsConnection_PublishMsg(nats->connection, taken.items[i].message);
            }
            nats_event_finish(&taken.items[i]);
        }
        pthread_rwlock_unlock(&nats->connection_lock);
    } while (taken.count > 0);
    ARRAY_FREE(taken);
    return NULL;
}

static void dispatch_message(struct nats_client *nats, natsMsg *message)
{
    const char *word = strrchr(natsMsg_GetSubject(message), '.') + 1;
    if (strcmp(word, NODE_MESSAGE_TOKEN) == 0) {
        nats->listener.node_message(nats->listener.context, nats_data_of(message));
    } else {
        kv_on_reply(nats, strtoull(word, NULL, 10), message);
    }
}

static void dispatch_change(struct nats_client *nats, const struct nats_event *event)
{
    // The subject is "$KV.", the bucket, a dot and the key.
    const char *key = strchr(natsMsg_GetSubject(event->message) + strlen("$KV."), '.') + 1;
    const char *operation = NULL;
    bool deleted = natsMsgHeader_Get(event->message, KV_OPERATION_HEADER, &operation) == NATS_OK;
    struct kv_entry entry = {key,
                             nats_data_of(event->message),
                             event->revision,
                             deleted,
                             event->stored_ms,
                             event->received_ms};
    nats->listener.change(nats->listener.context, &entry);
}

static void dispatch_scan_entry(struct nats_client *nats, kvEntry *found)
{
    struct bytes value = {kvEntry_Value(found), (size_t)kvEntry_ValueLen(found)};
    struct kv_entry entry = {kvEntry_Key(found), value, .revision = kvEntry_Revision(found)};
    nats->traffic.received_bytes += value.size;
    nats->listener.scan_entry(nats->listener.context, &entry);
}

static void dispatch_event(struct nats_client *nats, struct nats_event *event)
{
    nats->traffic.received_bytes += event->message ? size_of(event->message) : 0;
    if (event->kind == NATS_EVENT_MESSAGE) {
        dispatch_message(nats, event->message);
    } else if (event->kind == NATS_EVENT_CHANGE) {
        dispatch_change(nats, event);
    } else if (event->kind == NATS_EVENT_SCAN_ENTRY) {
        dispatch_scan_entry(nats, event->entry);
    } else {
        nats->listener.scan_end(nats->listener.context, event->kind == NATS_EVENT_SCAN_DONE);
    }
    nats_event_finish(event);
}

void nats_poll(struct nats_client *nats, int64_t until_ms)
{
    if (nats->first_polled == nats->polled.count) {
        nats->first_polled = 0;
        nats->polled.count = 0;
        nats->polled_ms = nats_clock_ms();
        pthread_mutex_lock(&nats->lock);
        swap(&nats->polled, &nats->incoming);
        pthread_mutex_unlock(&nats->lock);
    }
    while (nats->first_polled < nats->polled.count) {
        dispatch_event(nats, &nats->polled.items[nats->first_polled++]);
        if (nats_clock_ms() >= until_ms) {
            nats->listener.wake(nats->listener.waker);
            return;
        }
    }
    kv_expire_calls(nats, nats->polled_ms);
}

struct nats_traffic nats_traffic(const struct nats_client *nats)
{
    return nats->traffic;
}
