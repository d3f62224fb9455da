#include "cluster/bus/setup.h"

#include "cluster/bus/bus_state.h"

#include <stdio.h>

enum {
    // For the library's calls on a bucket. One that is sent during an election is never answered.
    BUCKET_CALL_MS = 3000,
};

// The library's calls for buckets keep JetStream's error codes to themselves, and pass on these.
static const char *const PASSING_CAUSES[] = {
    "temporarily unavailable",
    "no suitable peers",
    "stream is offline",
    // Another node has got there first.
    "already in use",
    "wrong last sequence",
};

bool setup_fail(struct setback *setback, natsStatus status, const char *doing)
{
    bus_fail(status, doing, setback->error);
    setback->may_pass = status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS ||
                        status == NATS_CONNECTION_DISCONNECTED;
    for (size_t i = 0; i < COUNT_OF(PASSING_CAUSES); i++) {
        setback->may_pass = setback->may_pass || strstr(setback->error->text, PASSING_CAUSES[i]);
    }
    return false;
}

bool setup_check_permissions(const struct bus *bus, struct error *error)
{
    const char *words = NULL;
    return natsConnection_GetLastError(bus->connection, &words) != NATS_NOT_PERMITTED ||
           error_set(error, "NATS denies this node a subject that it needs: %s", words);
}

// No bucket stores a message that is meant for a stream of another name.
static natsStatus write_nothing(struct bus *bus, enum bucket bucket)
{
    char subject[2 * BUS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$KV.%s.trial", bus_bucket_name(bus, bucket).text);
    natsMsg *message = bus_compose(subject, NULL, (struct bytes){0});
    natsStatus status = natsMsgHeader_Set(message, "Nats-Expected-Stream", "none");
    if (status == NATS_OK) {
        status = natsConnection_PublishMsg(bus->connection, message);
    }
    natsMsg_Destroy(message);
    return status;
}

bool setup_try_subjects(struct bus *bus, struct error *error)
{
    // No node has the address 0.
    natsStatus status = natsConnection_Publish(
        bus->connection, bus_subject_for(bus, 0, BUS_LETTER_WORD).text, NULL, 0);
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT && status == NATS_OK; bucket++) {
        status = write_nothing(bus, bucket);
    }
    // Any denial comes before the answer to this, that of the bus's own subscription too.
    if (status == NATS_OK) {
        status = natsConnection_FlushTimeout(bus->connection, BUS_CALL_MS);
    }
    return setup_check_permissions(bus, error) &&
           (status == NATS_OK || bus_fail(status, "send to NATS", error));
}

static natsStatus make_bucket(struct bus *bus, jsCtx *patient, enum bucket bucket, int32_t replicas)
{
    struct bus_subject name = bus_bucket_name(bus, bucket);
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name.text;
    config.History = 1;
    config.Replicas = replicas;
    config.TTL = bucket == BUCKET_LIVE ? (int64_t)BUS_LIVE_LIFE_MS * NS_PER_MS : 0;
    return js_CreateKeyValue(&bus->buckets[bucket], patient, &config);
}

static natsStatus count_replicas(kvStore *bucket, int32_t *replicas)
{
    kvStatus *facts = NULL;
    natsStatus status = kvStore_Status(&facts, bucket);
    if (status == NATS_OK) {
        *replicas = (int32_t)kvStatus_Replicas(facts);
    }
    kvStatus_Destroy(facts);
    return status;
}

static bool find_or_make(struct bus *bus, enum bucket bucket, int32_t replicas,
                         struct setback *setback)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = BUCKET_CALL_MS;
    jsCtx *patient = NULL;
    char doing[BUS_SUBJECT_SIZE] = "open a bucket in JetStream";
    natsStatus status = natsConnection_JetStream(&patient, bus->connection, &options);
    if (status == NATS_OK) {
        status = js_KeyValue(&bus->buckets[bucket], patient, bus_bucket_name(bus, bucket).text);
    }
    if (status == NATS_NOT_FOUND) {
        snprintf(doing, sizeof doing, "make a bucket with --nats-replicas %d", replicas);
        status = make_bucket(bus, patient, bucket, replicas);
    }
    jsCtx_Destroy(patient);
    // A JetStream that has no leader is silent, or says so.
    if (status == NATS_NO_RESPONDERS) {
        return error_set(setback->error, "the NATS server has no JetStream; start it with -js");
    }
    return status == NATS_OK || setup_fail(setback, status, doing);
}

bool setup_open_bucket(struct bus *bus, enum bucket bucket, int32_t wanted, int32_t *replicas,
                       struct setback *setback)
{
    if (!bus->buckets[bucket] && !find_or_make(bus, bucket, wanted, setback)) {
        return false;
    }
    natsStatus status = count_replicas(bus->buckets[bucket], replicas);
    bool opened = status == NATS_OK || setup_fail(setback, status, "open a bucket in JetStream");
    // Some of JetStream's servers may not know yet of a bucket that has just been made.
    if (status == NATS_NOT_FOUND) {
        kvStore_Destroy(bus->buckets[bucket]);
        bus->buckets[bucket] = NULL;
        setback->may_pass = true;
    }
    return opened;
}
