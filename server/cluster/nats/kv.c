// Asynchronous reads and writes of the buckets.
//
// The key-value calls of libnats block until their reply, and its reads may be served by a replica
// that lags. This file therefore sends JetStream's requests itself. A write is a message on the
// key's subject, and a read asks the stream's leader for the last message on that subject.
#include "cluster/nats/client_state.h"

#include <inttypes.h>
#include <jansson.h>
#include <sodium.h>
#include <stdio.h>

enum {
    NUMBER_TEXT_SIZE = 24,
    // While there is no connection, a call fails after this time, which keeps retries from
    // spinning.
    OFFLINE_CALL_MS = 100,
    // Newer servers give this code in place of JSStreamWrongLastSequenceErr when the write that
    // has won is still on its way to the replicas. The library has no name for it yet.
    WRITE_IN_FLIGHT_CODE = 10164,
};

static struct nats_subject subject_of(const struct nats_client *nats, const struct kv_key *key)
{
    struct nats_subject subject;
    snprintf(subject.text, sizeof subject.text, "$KV.%.*s.%s", 2 * CLUSTER_NAME_LIMIT,
             kv_bucket_name(nats, key->bucket).text, key->text);
    return subject;
}

static natsMsg *begin_call(struct nats_client *nats, const char *subject, struct bytes data,
                           struct kv_call call)
{
    // No call has the number 0, so a reply to it is only checked for an error.
    if (!call.on_reply) {
        return nats_compose(subject, nats_subject_for(nats, nats->address, "0").text, data);
    }
    int64_t wait_ms = nats->connected ? KV_CALL_MS : OFFLINE_CALL_MS;
    ARRAY_PUSH(nats->calls, (struct open_call){call, nats_clock_ms() + wait_ms});
    nats->open_calls++;
    char number[NUMBER_TEXT_SIZE];
    snprintf(number, sizeof number, "%" PRIu64, ++nats->last_call);
    return nats_compose(subject, nats_subject_for(nats, nats->address, number).text, data);
}

static natsMsg *begin_write(struct nats_client *nats, const struct kv_key *key, struct bytes value,
                            uint64_t expected, struct kv_call call)
{
    natsMsg *message = begin_call(nats, subject_of(nats, key).text, value, call);
    nats->traffic.writes++;
    char revision[NUMBER_TEXT_SIZE];
    snprintf(revision, sizeof revision, "%" PRIu64, expected);
    if (natsMsgHeader_Set(message, "Nats-Expected-Last-Subject-Sequence", revision) != NATS_OK) {
        abort();
    }
    return message;
}

void kv_write(struct nats_client *nats, struct kv_key key, struct bytes value, uint64_t expected,
              struct kv_call call)
{
    nats_send(nats, begin_write(nats, &key, value, expected, call));
}

void kv_delete(struct nats_client *nats, struct kv_key key, uint64_t expected, struct kv_call call)
{
    natsMsg *message = begin_write(nats, &key, (struct bytes){0}, expected, call);
    if (natsMsgHeader_Set(message, KV_OPERATION_HEADER, KV_DELETE_OPERATION) != NATS_OK) {
        abort();
    }
    nats_send(nats, message);
}

void kv_read(struct nats_client *nats, struct kv_key key, struct kv_call call)
{
    char subject[2 * NATS_SUBJECT_SIZE];
    char request[2 * NATS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$JS.API.STREAM.MSG.GET.KV_%s",
             kv_bucket_name(nats, key.bucket).text);
    int size =
        snprintf(request, sizeof request, "{\"last_by_subj\":\"%s\"}", subject_of(nats, &key).text);
    nats_send(nats,
              begin_call(nats, subject, (struct bytes){(uint8_t *)request, (size_t)size}, call));
}

// A deletion is a message with no data.
static struct kv_reply read_stored(struct nats_client *nats, const json_t *stored)
{
    struct kv_reply reply = {
        KV_ABSENT, .revision = (uint64_t)json_integer_value(json_object_get(stored, "seq"))};
    const json_t *data = json_object_get(stored, "data");
    size_t length = json_string_length(data);
    if (length == 0) {
        return reply;
    }
    ARRAY_RESERVE(nats->decoded, length);
    bool decoded =
        sodium_base642bin(nats->decoded.items, length, json_string_value(data), length, NULL,
                          &nats->decoded.count, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
    reply.result = decoded ? KV_DONE : KV_UNKNOWN;
    reply.value = bytes_of(&nats->decoded);
    return reply;
}

static struct kv_reply read_reply(struct nats_client *nats, const json_t *json)
{
    const json_t *failure = json_object_get(json, "error");
    const json_t *stored = json_object_get(json, "message");
    json_int_t code = json_integer_value(json_object_get(failure, "err_code"));
    json_int_t revision = json_integer_value(json_object_get(json, "seq"));
    if (code == JSStreamWrongLastSequenceErr || code == WRITE_IN_FLIGHT_CODE ||
        code == JSNoMessageFoundErr) {
        return (struct kv_reply){.result = code == JSNoMessageFoundErr ? KV_ABSENT : KV_CONFLICT};
    }
    if (failure) {
        const char *words = json_string_value(json_object_get(failure, "description"));
        struct error fault;
        error_set(&fault, "JetStream refuses a request: %s (error %lld)",
                  words ? words : "no cause given", (long long)code);
        nats_record_fault(nats, &fault);
    }
    if (stored) {
        return read_stored(nats, stored);
    }
    return (struct kv_reply){!failure && revision > 0 ? KV_DONE : KV_UNKNOWN,
                             .revision = (uint64_t)revision};
}

static void end_call(struct nats_client *nats, size_t index, const struct kv_reply *reply)
{
    struct kv_call call = nats->calls.items[index].call;
    if (call.on_reply) {
        nats->calls.items[index].call.on_reply = NULL;
        nats->open_calls--;
        call.on_reply(nats->listener.context, call.tag, reply);
    }
}

void kv_on_reply(struct nats_client *nats, uint64_t number, natsMsg *message)
{
    if (natsMsg_IsNoResponders(message)) {
        struct error fault;
        error_set(&fault, "JetStream does not answer for the cluster's buckets. It may be electing "
                          "a leader, or have shut down on a full disk");
        nats_record_fault(nats, &fault);
    }
    struct bytes data = nats_data_of(message);
    json_t *json = data.size > 0 ? json_loadb((const char *)data.data, data.size, 0, NULL) : NULL;
    struct kv_reply reply = read_reply(nats, json);
    if (number <= nats->last_call && nats->last_call - number < nats->calls.count) {
        end_call(nats, nats->calls.count - 1 - (size_t)(nats->last_call - number), &reply);
    }
    json_decref(json);
}

void kv_expire_calls(struct nats_client *nats, int64_t now_ms)
{
    for (; nats->first_call < nats->calls.count; nats->first_call++) {
        const struct open_call *open = &nats->calls.items[nats->first_call];
        if (open->call.on_reply && now_ms < open->deadline_ms) {
            break;
        }
        end_call(nats, nats->first_call, &(struct kv_reply){.result = KV_UNKNOWN});
    }
    ARRAY_DROP_TAKEN(nats->calls, nats->first_call);
}

size_t kv_open_calls(const struct nats_client *nats)
{
    return nats->open_calls;
}
