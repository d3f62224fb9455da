// All that a bus holds, for its own files to share.
#pragma once

#include "cluster/bus/bus.h"
#include "shared/base/time_units.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    BUS_SUBJECT_SIZE = 192,
    // How long the threads block before they look whether they should stop.
    BUS_NAP_MS = 100,
};

// The last word of a letter's subject. A reply has its call's number there.
#define BUS_LETTER_WORD "letter"
// The header, and its value, by which a bucket marks a deletion.
#define BUS_OPERATION_HEADER "KV-Operation"
#define BUS_DELETION "DEL"

enum parcel_kind {
    // One for this node's address, or one to send.
    PARCEL_MESSAGE,
    PARCEL_CHANGE,
    PARCEL_FOUND,
    // The end of a scan.
    PARCEL_WHOLE,
    PARCEL_BROKEN,
};

// What one thread passes to another. It owns the message or the entry.
struct parcel {
    enum parcel_kind kind;
    natsMsg *message;
    kvEntry *entry;
    uint64_t revision;
    int64_t stored_ms;
    int64_t came_ms;
};

typedef ARRAY(struct parcel) parcel_list;

struct open_call {
    struct bus_call call;
    int64_t deadline_ms;
};

struct bus {
    char name[CLUSTER_NAME_LIMIT + 1];
    uint64_t address;
    struct nats_options options;
    // The watch's thread replaces the next three when the library has given up on them. It holds
    // this lock for writing then, and the other threads hold it for reading while they use them.
    pthread_rwlock_t connection_lock;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *inbox;
    // These handles belong to the first connection.
    kvStore *buckets[BUCKET_COUNT];
    struct bus_listener listener;
    bool started;
    pthread_t threads[3];
    atomic_bool connected;
    atomic_bool is_closed;
    atomic_bool stopping;
    atomic_bool rewatch;

    // The lock covers what follows. `posted` wakes the sender, and `asked` the scanner.
    pthread_mutex_t lock;
    pthread_cond_t posted;
    pthread_cond_t asked;
    parcel_list incoming;
    parcel_list outgoing;
    const char *scan_pattern;
    bool listening;
    // The text is empty once it has been taken.
    struct error fault;

    // The rest is the polling thread's own.
    parcel_list polled;
    size_t first_polled;
    int64_t polled_ms;
    // In the order of their numbers, of which `last_call` is the last.
    ARRAY(struct open_call) calls;
    size_t first_call;
    uint64_t last_call;
    size_t open_calls;
    struct bus_traffic traffic;
    byte_array decoded;
};

struct bus_subject {
    char text[BUS_SUBJECT_SIZE];
};

struct bus_subject bus_bucket_name(const struct bus *bus, enum bucket bucket);
struct bus_subject bus_subject_for(const struct bus *bus, uint64_t address, const char *word);

static inline struct bytes bus_data_of(const natsMsg *message)
{
    return (struct bytes){(const uint8_t *)natsMsg_GetData(message),
                          (size_t)natsMsg_GetDataLength(message)};
}

// connection.c

// Keeps an error for bus_take_fault. Any thread may call it.
void bus_note_fault(struct bus *bus, const struct error *fault);
// Makes one attempt at a new connection, if the library has given up on the last.
void bus_reopen(struct bus *bus);

// credentials.c

bool credentials_apply(natsOptions *settings, const struct nats_options *options,
                       struct error *error);

// parcels.c

// From any thread, to bus_poll.
void bus_deliver(struct bus *bus, struct parcel parcel);
// Hands a message to the sending thread. `reply` may be NULL. bus_compose makes one.
natsMsg *bus_compose(const char *subject, const char *reply, struct bytes data);
void bus_send(struct bus *bus, natsMsg *message);
void *bus_run_sender(void *context);
void parcels_finish(parcel_list *parcels);

// calls.c

void calls_hear(struct bus *bus, uint64_t number, natsMsg *message);
// All replies that had come by that time have been heard.
void calls_expire(struct bus *bus, int64_t now_ms);

// watch.c

void *bus_run_watch(void *context);
void *bus_run_scans(void *context);
