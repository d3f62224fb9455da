// Reads and writes of a bucket, many at once.
//
// The library's own calls each block until their reply, and its reads may be served by a replica
// that lags. So these send JetStream's requests themselves: a write is a message on the key's
// subject, and a read asks the stream's leader for the last message there.
#include "cluster/bus/bus_state.h"

#include <inttypes.h>
#include <jansson.h>
#include <sodium.h>
#include <stdio.h>

enum {
    NUMBER_TEXT_SIZE = 24,
    // While there is no connection, a call fails after this, which keeps retries from spinning.
    OFFLINE_CALL_MS = 100,
    // Newer servers give this code in place of JSStreamWrongLastSequenceErr when the write that
    // has won is still on its way to the replicas. The library has no name for it yet.
    WRITE_IN_FLIGHT_CODE = 10164,
};

static struct bus_subject subject_of(const struct bus *bus, const struct bus_key *key)
{
    struct bus_subject subject;
    snprintf(subject.text, sizeof subject.text, "$KV.%.*s.%s", 2 * CLUSTER_NAME_LIMIT,
             bus_bucket_name(bus, key->bucket).text, key->text);
    return subject;
}

static natsMsg *begin_call(struct bus *bus, const char *subject, struct bytes data,
                           struct bus_call call)
{
    // No call has the number 0, so such a reply is read only for its error.
    if (!call.hear) {
        return bus_compose(subject, bus_subject_for(bus, bus->address, "0").text, data);
    }
    int64_t wait_ms = bus->connected ? BUS_CALL_MS : OFFLINE_CALL_MS;
    ARRAY_PUSH(bus->calls, (struct open_call){call, bus_clock_ms() + wait_ms});
    bus->open_calls++;
    char number[NUMBER_TEXT_SIZE];
    snprintf(number, sizeof number, "%" PRIu64, ++bus->last_call);
    return bus_compose(subject, bus_subject_for(bus, bus->address, number).text, data);
}

static natsMsg *begin_write(struct bus *bus, const struct bus_key *key, struct bytes value,
                            uint64_t expected, struct bus_call call)
{
    natsMsg *message = begin_call(bus, subject_of(bus, key).text, value, call);
    bus->traffic.writes++;
    char revision[NUMBER_TEXT_SIZE];
    snprintf(revision, sizeof revision, "%" PRIu64, expected);
    if (natsMsgHeader_Set(message, "Nats-Expected-Last-Subject-Sequence", revision) != NATS_OK) {
        abort();
    }
    return message;
}

void bus_write(struct bus *bus, struct bus_key key, struct bytes value, uint64_t expected,
               struct bus_call call)
{
    bus_send(bus, begin_write(bus, &key, value, expected, call));
}

void bus_delete(struct bus *bus, struct bus_key key, uint64_t expected, struct bus_call call)
{
    natsMsg *message = begin_write(bus, &key, (struct bytes){0}, expected, call);
    if (natsMsgHeader_Set(message, BUS_OPERATION_HEADER, BUS_DELETION) != NATS_OK) {
        abort();
    }
    bus_send(bus, message);
}

void bus_read(struct bus *bus, struct bus_key key, struct bus_call call)
{
    char subject[2 * BUS_SUBJECT_SIZE];
    char request[2 * BUS_SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$JS.API.STREAM.MSG.GET.KV_%s",
             bus_bucket_name(bus, key.bucket).text);
    int size =
        snprintf(request, sizeof request, "{\"last_by_subj\":\"%s\"}", subject_of(bus, &key).text);
    bus_send(bus, begin_call(bus, subject, (struct bytes){(uint8_t *)request, (size_t)size}, call));
}

// A deletion is a message with no data.
static struct bus_reply read_stored(struct bus *bus, const json_t *stored)
{
    struct bus_reply reply = {
        BUS_ABSENT, .revision = (uint64_t)json_integer_value(json_object_get(stored, "seq"))};
    const json_t *data = json_object_get(stored, "data");
    size_t length = json_string_length(data);
    if (length == 0) {
        return reply;
    }
    ARRAY_RESERVE(bus->decoded, length);
    bool decoded =
        sodium_base642bin(bus->decoded.items, length, json_string_value(data), length, NULL,
                          &bus->decoded.count, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
    reply.result = decoded ? BUS_DONE : BUS_UNKNOWN;
    reply.value = bytes_of(&bus->decoded);
    return reply;
}

static struct bus_reply read_reply(struct bus *bus, const json_t *json)
{
    const json_t *failure = json_object_get(json, "error");
    const json_t *stored = json_object_get(json, "message");
    json_int_t code = json_integer_value(json_object_get(failure, "err_code"));
    json_int_t revision = json_integer_value(json_object_get(json, "seq"));
    if (code == JSStreamWrongLastSequenceErr || code == WRITE_IN_FLIGHT_CODE ||
        code == JSNoMessageFoundErr) {
        return (struct bus_reply){.result =
                                      code == JSNoMessageFoundErr ? BUS_ABSENT : BUS_CONFLICT};
    }
    if (failure) {
        const char *words = json_string_value(json_object_get(failure, "description"));
        struct error fault;
        error_set(&fault, "JetStream refuses a request: %s (error %lld)",
                  words ? words : "no cause given", (long long)code);
        bus_note_fault(bus, &fault);
    }
    if (stored) {
        return read_stored(bus, stored);
    }
    return (struct bus_reply){!failure && revision > 0 ? BUS_DONE : BUS_UNKNOWN,
                              .revision = (uint64_t)revision};
}

static void end_call(struct bus *bus, size_t index, const struct bus_reply *reply)
{
    struct bus_call call = bus->calls.items[index].call;
    if (call.hear) {
        bus->calls.items[index].call.hear = NULL;
        bus->open_calls--;
        call.hear(bus->listener.context, call.tag, reply);
    }
}

void calls_hear(struct bus *bus, uint64_t number, natsMsg *message)
{
    if (natsMsg_IsNoResponders(message)) {
        struct error fault;
        error_set(&fault, "JetStream does not answer for the cluster's buckets. It may be electing "
                          "a leader, or have shut down on a full disk");
        bus_note_fault(bus, &fault);
    }
    struct bytes data = bus_data_of(message);
    json_t *json = data.size > 0 ? json_loadb((const char *)data.data, data.size, 0, NULL) : NULL;
    struct bus_reply reply = read_reply(bus, json);
    if (number <= bus->last_call && bus->last_call - number < bus->calls.count) {
        end_call(bus, bus->calls.count - 1 - (size_t)(bus->last_call - number), &reply);
    }
    json_decref(json);
}

void calls_expire(struct bus *bus, int64_t now_ms)
{
    for (; bus->first_call < bus->calls.count; bus->first_call++) {
        const struct open_call *open = &bus->calls.items[bus->first_call];
        if (open->call.hear && now_ms < open->deadline_ms) {
            break;
        }
        end_call(bus, bus->first_call, &(struct bus_reply){.result = BUS_UNKNOWN});
    }
    ARRAY_DROP_TAKEN(bus->calls, bus->first_call);
}

size_t bus_open_calls(const struct bus *bus)
{
    return bus->open_calls;
}
