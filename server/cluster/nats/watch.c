// The two threads that read whole buckets. One watches BUCKET_WORLD, and one scans BUCKET_LIVE.
#include "cluster/nats/client_state.h"

#include <stdio.h>

enum {
    // The threads pause while this many events are queued, and JetStream then holds back the rest.
    INCOMING_LIMIT = 16 * 1024,
    IS_FULL_NAP_MS = 2,
    // A scan that is silent for this long has failed.
    SCAN_SILENCE_MS = 3000,
};

static void deliver_when_there_is_room(struct nats_client *nats, struct nats_event event)
{
    bool is_full = true;
    while (is_full && !nats->stopping) {
        pthread_mutex_lock(&nats->lock);
        is_full = nats->incoming.count >= INCOMING_LIMIT;
        pthread_mutex_unlock(&nats->lock);
        if (is_full) {
            nats_Sleep(IS_FULL_NAP_MS);
        }
    }
    nats_deliver(nats, event);
}

// This uses an ordered consumer, because the watcher of libnats cannot start from a given revision.
static natsSubscription *subscribe_after(struct nats_client *nats, uint64_t revision)
{
    char subject[2 * NATS_SUBJECT_SIZE];
    char stream[2 * NATS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$KV.%s.>", kv_bucket_name(nats, BUCKET_WORLD).text);
    snprintf(stream, sizeof stream, "KV_%s", kv_bucket_name(nats, BUCKET_WORLD).text);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream;
    options.Ordered = true;
    options.Config.DeliverPolicy = js_DeliverByStartSequence;
    options.Config.OptStartSeq = revision + 1;
    natsSubscription *subscription = NULL;
    js_SubscribeSync(&subscription, nats->jetstream, subject, NULL, &options, NULL);
    return subscription;
}

// Returns false if the subscription has failed.
static bool forward_change(struct nats_client *nats, natsSubscription *subscription,
                           uint64_t *revision)
{
    struct nats_event event = {.kind = NATS_EVENT_CHANGE};
    natsStatus status = natsSubscription_NextMsg(&event.message, subscription, NATS_THREAD_POLL_MS);
    if (status != NATS_OK) {
        return status == NATS_TIMEOUT;
    }
    jsMsgMetaData *metadata = NULL;
    if (natsMsg_GetMetaData(&metadata, event.message) == NATS_OK &&
        metadata->Sequence.Stream > *revision) {
        *revision = metadata->Sequence.Stream;
        event.revision = *revision;
        event.stored_ms = metadata->Timestamp / NS_PER_MS;
        event.received_ms = nats_clock_ms();
        deliver_when_there_is_room(nats, event);
    } else {
        natsMsg_Destroy(event.message);
    }
    jsMsgMetaData_Destroy(metadata);
    return true;
}

void *nats_run_watch(void *context)
{
    struct nats_client *nats = context;
    uint64_t revision = 0;
    while (!nats->stopping) {
        nats_reopen(nats);
        nats->rewatch = false;
        natsSubscription *subscription = nats->connected ? subscribe_after(nats, revision) : NULL;
        bool works = subscription != NULL;
        while (works && !nats->stopping && !nats->rewatch) {
            works = forward_change(nats, subscription, &revision);
        }
        natsSubscription_Destroy(subscription);
        if (!works) {
            nats_Sleep(NATS_THREAD_POLL_MS);
        }
    }
    return NULL;
}

void kv_restart_watch(struct nats_client *nats)
{
    nats->rewatch = true;
}

static bool scan(struct nats_client *nats, const char *pattern)
{
    kvWatchOptions options;
    kvWatchOptions_Init(&options);
    options.IgnoreDeletes = true;
    kvWatcher *watcher = NULL;
    kvStore *bucket = NULL;
    pthread_rwlock_rdlock(&nats->connection_lock);
    natsStatus status =
        js_KeyValue(&bucket, nats->jetstream, kv_bucket_name(nats, BUCKET_LIVE).text);
    pthread_rwlock_unlock(&nats->connection_lock);
    if (status == NATS_OK) {
        status = kvStore_Watch(&watcher, bucket, pattern, &options);
    }
    bool is_complete = false;
    int64_t seen_ms = nats_clock_ms();
    while ((status == NATS_OK || status == NATS_TIMEOUT) && watcher && !is_complete &&
           !nats->stopping && nats_clock_ms() - seen_ms < SCAN_SILENCE_MS) {
        kvEntry *entry = NULL;
        status = kvWatcher_Next(&entry, watcher, NATS_THREAD_POLL_MS);
        // A NULL entry marks the end of the existing entries.
        is_complete = status == NATS_OK && !entry;
        if (entry) {
            deliver_when_there_is_room(nats,
                                       (struct nats_event){NATS_EVENT_SCAN_ENTRY, .entry = entry});
            seen_ms = nats_clock_ms();
        }
    }
    kvWatcher_Destroy(watcher);
    kvStore_Destroy(bucket);
    return is_complete;
}

// Waits for a call to kv_scan. Returns NULL when the client stops.
static const char *await_pattern(struct nats_client *nats)
{
    pthread_mutex_lock(&nats->lock);
    while (!nats->scan_pattern && !nats->stopping) {
        pthread_cond_wait(&nats->scan_requested, &nats->lock);
    }
    const char *pattern = nats->stopping ? NULL : nats->scan_pattern;
    nats->scan_pattern = NULL;
    pthread_mutex_unlock(&nats->lock);
    return pattern;
}

void *nats_run_scans(void *context)
{
    struct nats_client *nats = context;
    for (const char *pattern = await_pattern(nats); pattern; pattern = await_pattern(nats)) {
        nats_deliver(nats,
                     (struct nats_event){.kind = scan(nats, pattern) ? NATS_EVENT_SCAN_DONE
                                                                     : NATS_EVENT_SCAN_FAILED});
    }
    return NULL;
}

void kv_scan(struct nats_client *nats, const char *pattern)
{
    pthread_mutex_lock(&nats->lock);
    nats->scan_pattern = pattern;
    pthread_cond_signal(&nats->scan_requested);
    pthread_mutex_unlock(&nats->lock);
}
