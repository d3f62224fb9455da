// The two threads that read whole buckets: the watch, and scans.
#include "cluster/bus/bus_state.h"

#include <stdio.h>

enum {
    // The threads wait while this many parcels do, and JetStream then holds the rest back.
    INCOMING_LIMIT = 16 * 1024,
    CROWDED_NAP_MS = 2,
    // A scan that is silent for this long has failed.
    SCAN_SILENCE_MS = 3000,
};

static void deliver_when_there_is_room(struct bus *bus, struct parcel parcel)
{
    bool crowded = true;
    while (crowded && !bus->stopping) {
        pthread_mutex_lock(&bus->lock);
        crowded = bus->incoming.count >= INCOMING_LIMIT;
        pthread_mutex_unlock(&bus->lock);
        if (crowded) {
            nats_Sleep(CROWDED_NAP_MS);
        }
    }
    bus_deliver(bus, parcel);
}

// The library's own watcher can only begin at the beginning.
static natsSubscription *subscribe_after(struct bus *bus, uint64_t revision)
{
    char subject[2 * BUS_SUBJECT_SIZE];
    char stream[2 * BUS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$KV.%s.>", bus_bucket_name(bus, BUCKET_WORLD).text);
    snprintf(stream, sizeof stream, "KV_%s", bus_bucket_name(bus, BUCKET_WORLD).text);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream;
    options.Ordered = true;
    options.Config.DeliverPolicy = js_DeliverByStartSequence;
    options.Config.OptStartSeq = revision + 1;
    natsSubscription *subscription = NULL;
    js_SubscribeSync(&subscription, bus->jetstream, subject, NULL, &options, NULL);
    return subscription;
}

// Returns false if the subscription has failed.
static bool pass_change(struct bus *bus, natsSubscription *subscription, uint64_t *revision)
{
    struct parcel parcel = {.kind = PARCEL_CHANGE};
    natsStatus status = natsSubscription_NextMsg(&parcel.message, subscription, BUS_NAP_MS);
    if (status != NATS_OK) {
        return status == NATS_TIMEOUT;
    }
    jsMsgMetaData *facts = NULL;
    if (natsMsg_GetMetaData(&facts, parcel.message) == NATS_OK &&
        facts->Sequence.Stream > *revision) {
        *revision = facts->Sequence.Stream;
        parcel.revision = *revision;
        parcel.stored_ms = facts->Timestamp / NS_PER_MS;
        parcel.came_ms = bus_clock_ms();
        deliver_when_there_is_room(bus, parcel);
    } else {
        natsMsg_Destroy(parcel.message);
    }
    jsMsgMetaData_Destroy(facts);
    return true;
}

void *bus_run_watch(void *context)
{
    struct bus *bus = context;
    uint64_t revision = 0;
    while (!bus->stopping) {
        bus_reopen(bus);
        bus->rewatch = false;
        natsSubscription *subscription = bus->connected ? subscribe_after(bus, revision) : NULL;
        bool works = subscription != NULL;
        while (works && !bus->stopping && !bus->rewatch) {
            works = pass_change(bus, subscription, &revision);
        }
        natsSubscription_Destroy(subscription);
        if (!works) {
            nats_Sleep(BUS_NAP_MS);
        }
    }
    return NULL;
}

void bus_rewatch(struct bus *bus)
{
    bus->rewatch = true;
}

static bool scan(struct bus *bus, const char *pattern)
{
    kvWatchOptions options;
    kvWatchOptions_Init(&options);
    options.IgnoreDeletes = true;
    kvWatcher *watcher = NULL;
    kvStore *bucket = NULL;
    pthread_rwlock_rdlock(&bus->connection_lock);
    natsStatus status =
        js_KeyValue(&bucket, bus->jetstream, bus_bucket_name(bus, BUCKET_LIVE).text);
    pthread_rwlock_unlock(&bus->connection_lock);
    if (status == NATS_OK) {
        status = kvStore_Watch(&watcher, bucket, pattern, &options);
    }
    bool is_whole = false;
    int64_t heard_ms = bus_clock_ms();
    while ((status == NATS_OK || status == NATS_TIMEOUT) && watcher && !is_whole &&
           !bus->stopping && bus_clock_ms() - heard_ms < SCAN_SILENCE_MS) {
        kvEntry *entry = NULL;
        status = kvWatcher_Next(&entry, watcher, BUS_NAP_MS);
        // No entry marks the end of those that were there.
        is_whole = status == NATS_OK && !entry;
        if (entry) {
            deliver_when_there_is_room(bus, (struct parcel){PARCEL_FOUND, .entry = entry});
            heard_ms = bus_clock_ms();
        }
    }
    kvWatcher_Destroy(watcher);
    kvStore_Destroy(bucket);
    return is_whole;
}

// Returns NULL when the bus stops.
static const char *await_pattern(struct bus *bus)
{
    pthread_mutex_lock(&bus->lock);
    while (!bus->scan_pattern && !bus->stopping) {
        pthread_cond_wait(&bus->asked, &bus->lock);
    }
    const char *pattern = bus->stopping ? NULL : bus->scan_pattern;
    bus->scan_pattern = NULL;
    pthread_mutex_unlock(&bus->lock);
    return pattern;
}

void *bus_run_scans(void *context)
{
    struct bus *bus = context;
    for (const char *pattern = await_pattern(bus); pattern; pattern = await_pattern(bus)) {
        bus_deliver(bus,
                    (struct parcel){.kind = scan(bus, pattern) ? PARCEL_WHOLE : PARCEL_BROKEN});
    }
    return NULL;
}

void bus_scan(struct bus *bus, const char *pattern)
{
    pthread_mutex_lock(&bus->lock);
    bus->scan_pattern = pattern;
    pthread_cond_signal(&bus->asked);
    pthread_mutex_unlock(&bus->lock);
}
