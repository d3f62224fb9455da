// What passes between the threads: messages on their way out, and all that comes in.
#include "cluster/bus/bus_state.h"

#include <time.h>

#ifndef CLOCK_BOOTTIME
#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#endif

enum {
    // More than this waits only while NATS takes nothing, and then it is lost anyway.
    OUTGOING_LIMIT = 64 * 1024,
};

int64_t bus_clock_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / NS_PER_MS;
}

static void parcel_finish(struct parcel *parcel)
{
    natsMsg_Destroy(parcel->message);
    kvEntry_Destroy(parcel->entry);
    *parcel = (struct parcel){0};
}

void parcels_finish(parcel_list *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        parcel_finish(&parcels->items[i]);
    }
    ARRAY_FREE(*parcels);
}

static void swap(parcel_list *one, parcel_list *other)
{
    parcel_list kept = *one;
    *one = *other;
    *other = kept;
}

void bus_deliver(struct bus *bus, struct parcel parcel)
{
    pthread_mutex_lock(&bus->lock);
    if (bus->listening) {
        ARRAY_PUSH(bus->incoming, parcel);
        bus->listener.wake(bus->listener.waker);
    } else {
        parcel_finish(&parcel);
    }
    pthread_mutex_unlock(&bus->lock);
}

natsMsg *bus_compose(const char *subject, const char *reply, struct bytes data)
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
    return bus_data_of(message).size + strlen(natsMsg_GetSubject(message)) +
           (reply ? strlen(reply) : 0);
}

void bus_send(struct bus *bus, natsMsg *message)
{
    bus->traffic.sent_bytes += size_of(message);
    pthread_mutex_lock(&bus->lock);
    if (bus->connected && bus->outgoing.count < OUTGOING_LIMIT) {
        ARRAY_PUSH(bus->outgoing, (struct parcel){PARCEL_MESSAGE, .message = message});
        pthread_cond_signal(&bus->posted);
    } else {
        natsMsg_Destroy(message);
    }
    pthread_mutex_unlock(&bus->lock);
}

void bus_post(struct bus *bus, uint64_t address, struct bytes letter)
{
    bus_send(bus, bus_compose(bus_subject_for(bus, address, BUS_LETTER_WORD).text, NULL, letter));
}

// Publishing blocks while the socket is full. While it reconnects, the library would keep messages
// and send them when they are stale.
void *bus_run_sender(void *context)
{
    struct bus *bus = context;
    parcel_list taken = {0};
    do {
        taken.count = 0;
        pthread_mutex_lock(&bus->lock);
        while (bus->outgoing.count == 0 && !bus->stopping) {
            pthread_cond_wait(&bus->posted, &bus->lock);
        }
        swap(&taken, &bus->outgoing);
        pthread_mutex_unlock(&bus->lock);
        pthread_rwlock_rdlock(&bus->connection_lock);
        for (size_t i = 0; i < taken.count; i++) {
            if (natsConnection_Status(bus->connection) == NATS_CONN_STATUS_CONNECTED) {
                natsConnection_PublishMsg(bus->connection, taken.items[i].message);
            }
            parcel_finish(&taken.items[i]);
        }
        pthread_rwlock_unlock(&bus->connection_lock);
    } while (taken.count > 0);
    ARRAY_FREE(taken);
    return NULL;
}

static void open_message(struct bus *bus, natsMsg *message)
{
    const char *word = strrchr(natsMsg_GetSubject(message), '.') + 1;
    if (strcmp(word, BUS_LETTER_WORD) == 0) {
        bus->listener.letter(bus->listener.context, bus_data_of(message));
    } else {
        calls_hear(bus, strtoull(word, NULL, 10), message);
    }
}

static void open_change(struct bus *bus, const struct parcel *parcel)
{
    // The subject is "$KV.", the bucket, a dot and the key.
    const char *key = strchr(natsMsg_GetSubject(parcel->message) + strlen("$KV."), '.') + 1;
    const char *operation = NULL;
    bool deleted = natsMsgHeader_Get(parcel->message, BUS_OPERATION_HEADER, &operation) == NATS_OK;
    struct bus_entry entry = {key,
                              bus_data_of(parcel->message),
                              parcel->revision,
                              deleted,
                              parcel->stored_ms,
                              parcel->came_ms};
    bus->listener.change(bus->listener.context, &entry);
}

static void open_find(struct bus *bus, kvEntry *found)
{
    struct bytes value = {kvEntry_Value(found), (size_t)kvEntry_ValueLen(found)};
    struct bus_entry entry = {kvEntry_Key(found), value, .revision = kvEntry_Revision(found)};
    bus->traffic.received_bytes += value.size;
    bus->listener.found(bus->listener.context, &entry);
}

static void open_parcel(struct bus *bus, struct parcel *parcel)
{
    bus->traffic.received_bytes += parcel->message ? size_of(parcel->message) : 0;
    if (parcel->kind == PARCEL_MESSAGE) {
        open_message(bus, parcel->message);
    } else if (parcel->kind == PARCEL_CHANGE) {
        open_change(bus, parcel);
    } else if (parcel->kind == PARCEL_FOUND) {
        open_find(bus, parcel->entry);
    } else {
        bus->listener.scanned(bus->listener.context, parcel->kind == PARCEL_WHOLE);
    }
    parcel_finish(parcel);
}

void bus_poll(struct bus *bus, int64_t until_ms)
{
    if (bus->first_polled == bus->polled.count) {
        bus->first_polled = 0;
        bus->polled.count = 0;
        bus->polled_ms = bus_clock_ms();
        pthread_mutex_lock(&bus->lock);
        swap(&bus->polled, &bus->incoming);
        pthread_mutex_unlock(&bus->lock);
    }
    while (bus->first_polled < bus->polled.count) {
        open_parcel(bus, &bus->polled.items[bus->first_polled++]);
        if (bus_clock_ms() >= until_ms) {
            bus->listener.wake(bus->listener.waker);
            return;
        }
    }
    calls_expire(bus, bus->polled_ms);
}

struct bus_traffic bus_traffic(const struct bus *bus)
{
    return bus->traffic;
}
