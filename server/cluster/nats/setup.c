#include "cluster/nats/setup.h"

#include "cluster/nats/client_state.h"

#include <stdio.h>

enum {
    // The timeout of libnats's calls on a bucket. A call made during an election is never answered.
    BUCKET_CALL_MS = 3000,
};

// libnats does not pass on JetStream's error codes for buckets, so transient errors are recognised
// by their texts.
static const char *const TRANSIENT_CAUSES[] = {
    "temporarily unavailable",
    "no suitable peers",
    "stream is offline",
    // These two mean that another node made the same call first.
    "already in use",
    "wrong last sequence",
};

bool setup_fail(struct setup_failure *failure, natsStatus status, const char *doing)
{
    nats_fail(status, doing, failure->error);
    failure->is_transient = status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS ||
                            status == NATS_CONNECTION_DISCONNECTED;
    for (size_t i = 0; i < COUNT_OF(TRANSIENT_CAUSES); i++) {
        failure->is_transient =
            failure->is_transient || strstr(failure->error->text, TRANSIENT_CAUSES[i]);
    }
    return false;
}

bool setup_check_permissions(const struct nats_client *nats, struct error *error)
{
    const char *words = NULL;
    return natsConnection_GetLastError(nats->connection, &words) != NATS_NOT_PERMITTED ||
           error_set(error, "NATS denies this node a subject that it needs: %s", words);
}

// Tests the right to write to a bucket. The message names another stream, so JetStream discards it.
static natsStatus probe_bucket(struct nats_client *nats, enum bucket bucket)
{
    char subject[2 * NATS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$KV.%s.trial", kv_bucket_name(nats, bucket).text);
    natsMsg *message = nats_compose(subject, NULL, (struct bytes){0});
    natsStatus status = natsMsgHeader_Set(message, "Nats-Expected-Stream", "none");
    if (status == NATS_OK) {
        status = natsConnection_PublishMsg(nats->connection, message);
    }
    natsMsg_Destroy(message);
    return status;
}

bool setup_try_subjects(struct nats_client *nats, struct error *error)
{
    // No node has the address 0.
    natsStatus status = natsConnection_Publish(
        nats->connection, nats_subject_for(nats, 0, NODE_MESSAGE_TOKEN).text, NULL, 0);
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT && status == NATS_OK; bucket++) {
        status = probe_bucket(nats, bucket);
    }
    // Any denial, including that of this client's subscription, arrives before the answer to the
    // flush.
    if (status == NATS_OK) {
        status = natsConnection_FlushTimeout(nats->connection, KV_CALL_MS);
    }
    return setup_check_permissions(nats, error) &&
           (status == NATS_OK || nats_fail(status, "send to NATS", error));
}

static natsStatus make_bucket(struct nats_client *nats, jsCtx *jetstream, enum bucket bucket,
                              int32_t replicas)
{
    struct nats_subject name = kv_bucket_name(nats, bucket);
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name.text;
    config.History = 1;
    config.Replicas = replicas;
    config.TTL = bucket == BUCKET_LIVE ? (int64_t)KV_LIVE_TTL_MS * NS_PER_MS : 0;
    return js_CreateKeyValue(&nats->buckets[bucket], jetstream, &config);
}

static natsStatus count_replicas(kvStore *bucket, int32_t *replicas)
{
    kvStatus *bucket_status = NULL;
    natsStatus status = kvStore_Status(&bucket_status, bucket);
    if (status == NATS_OK) {
        *replicas = (int32_t)kvStatus_Replicas(bucket_status);
    }
    kvStatus_Destroy(bucket_status);
    return status;
}

static bool find_or_make(struct nats_client *nats, enum bucket bucket, int32_t replicas,
                         struct setup_failure *failure)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = BUCKET_CALL_MS;
    jsCtx *jetstream = NULL;
    char doing[NATS_SUBJECT_SIZE] = "open a bucket in JetStream";
    natsStatus status = natsConnection_JetStream(&jetstream, nats->connection, &options);
    if (status == NATS_OK) {
        status = js_KeyValue(&nats->buckets[bucket], jetstream, kv_bucket_name(nats, bucket).text);
    }
    if (status == NATS_NOT_FOUND) {
        snprintf(doing, sizeof doing, "make a bucket with --nats-replicas %d", replicas);
        status = make_bucket(nats, jetstream, bucket, replicas);
    }
    jsCtx_Destroy(jetstream);
    // A JetStream with no leader times out or returns an error, so no responders means that it is
    // off.
    if (status == NATS_NO_RESPONDERS) {
        return error_set(failure->error, "the NATS server has no JetStream; start it with -js");
    }
    return status == NATS_OK || setup_fail(failure, status, doing);
}

bool setup_open_bucket(struct nats_client *nats, enum bucket bucket, int32_t wanted,
                       int32_t *replicas, struct setup_failure *failure)
{
    if (!nats->buckets[bucket] && !find_or_make(nats, bucket, wanted, failure)) {
        return false;
    }
    natsStatus status = count_replicas(nats->buckets[bucket], replicas);
    bool opened = status == NATS_OK || setup_fail(failure, status, "open a bucket in JetStream");
    // Some of JetStream's servers may not yet know of a bucket that has just been created.
    if (status == NATS_NOT_FOUND) {
        kvStore_Destroy(nats->buckets[bucket]);
        nats->buckets[bucket] = NULL;
        failure->is_transient = true;
    }
    return opened;
}
