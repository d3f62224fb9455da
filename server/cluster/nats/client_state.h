// The state of a NATS client, which only the files of this folder use.
#pragma once

#include "cluster/nats/client.h"
#include "shared/base/time_units.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    NATS_SUBJECT_SIZE = 192,
    // The longest that a thread blocks before it checks whether to stop.
    NATS_THREAD_POLL_MS = 100,
};

// The last token in the subject of a node message. A reply has its call's number there instead.
// Nodes of every release must agree on it.
#define NODE_MESSAGE_TOKEN "letter"
// The header, and its value, by which a bucket marks a deletion.
#define KV_OPERATION_HEADER "KV-Operation"
#define KV_DELETE_OPERATION "DEL"

enum nats_event_kind {
    // A message that was sent to this node's address, or one that is to be sent.
    NATS_EVENT_MESSAGE,
    NATS_EVENT_CHANGE,
    NATS_EVENT_SCAN_ENTRY,
    // The two ways in which a scan ends.
    NATS_EVENT_SCAN_DONE,
    NATS_EVENT_SCAN_FAILED,
};

// An item in a queue between threads. It owns its message or entry.
struct nats_event {
    enum nats_event_kind kind;
    natsMsg *message;
    kvEntry *entry;
    uint64_t revision;
    int64_t stored_ms;
    int64_t received_ms;
};

typedef ARRAY(struct nats_event) nats_event_list;

struct open_call {
    struct kv_call call;
    int64_t deadline_ms;
};

struct nats_client {
    char name[CLUSTER_NAME_LIMIT + 1];
    uint64_t address;
    struct nats_options options;
    // The watch thread replaces the connection, the context and the subscription if libnats closes
    // them for good. It then holds this lock for writing. Other threads hold it for reading while
    // they use any of the three.
    pthread_rwlock_t connection_lock;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *inbox;
    // These handles belong to the first connection.
    kvStore *buckets[BUCKET_COUNT];
    struct nats_listener listener;
    bool started;
    pthread_t threads[3];
    atomic_bool connected;
    atomic_bool is_closed;
    atomic_bool stopping;
    atomic_bool rewatch;

    // This lock guards the fields down to `fault`. The two conditions wake the sender and the
    // scanner.
    pthread_mutex_t lock;
    pthread_cond_t has_outgoing;
    pthread_cond_t scan_requested;
    nats_event_list incoming;
    nats_event_list outgoing;
    const char *scan_pattern;
    bool listening;
    // The latest error from NATS. Its text is empty once nats_take_fault has taken it.
    struct error fault;

    // Only the thread that calls nats_poll uses the remaining fields.
    nats_event_list polled;
    size_t first_polled;
    int64_t polled_ms;
    // The calls in the order of their numbers. The last has the number `last_call`.
    ARRAY(struct open_call) calls;
    size_t first_call;
    uint64_t last_call;
    size_t open_calls;
    struct nats_traffic traffic;
    byte_array decoded;
};

struct nats_subject {
    char text[NATS_SUBJECT_SIZE];
};

struct nats_subject kv_bucket_name(const struct nats_client *nats, enum bucket bucket);
struct nats_subject nats_subject_for(const struct nats_client *nats, uint64_t address,
                                     const char *word);

static inline struct bytes nats_data_of(const natsMsg *message)
{
    return (struct bytes){(const uint8_t *)natsMsg_GetData(message),
                          (size_t)natsMsg_GetDataLength(message)};
}

// connection.c

// Keeps an error for nats_take_fault. Any thread may call it.
void nats_record_fault(struct nats_client *nats, const struct error *fault);
// Makes one attempt at a new connection, if libnats has closed the last one for good.
void nats_reopen(struct nats_client *nats);

// credentials.c

bool credentials_apply(natsOptions *settings, const struct nats_options *options,
                       struct error *error);

// queues.c

// Queues an event for nats_poll. Any thread may call it.
void nats_deliver(struct nats_client *nats, struct nats_event event);
// nats_compose makes a message, with a `reply` subject that may be NULL. nats_send passes it to the
// sender thread, which frees it.
natsMsg *nats_compose(const char *subject, const char *reply, struct bytes data);
void nats_send(struct nats_client *nats, natsMsg *message);
void *nats_run_sender(void *context);
void nats_events_finish(nats_event_list *events);

// kv.c

void kv_on_reply(struct nats_client *nats, uint64_t number, natsMsg *message);
// Ends the calls that were overdue at `now_ms`. Every reply that had arrived by then must have been
// handled.
void kv_expire_calls(struct nats_client *nats, int64_t now_ms);

// watch.c

void *nats_run_watch(void *context);
void *nats_run_scans(void *context);
