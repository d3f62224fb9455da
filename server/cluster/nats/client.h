// The way to NATS: letters between nodes, and two key-value buckets.
//
// Once it is made, nothing here blocks. Other threads do the waiting, and all that comes back is
// handed over in nats_poll, on the caller's thread. Any letter may be lost, but those from one node
// to another keep their order.
#pragma once

#include "cluster/nats/options.h"
#include "proto/bytes.h"
#include "shared/base/error.h"

#include <nats/nats.h>

enum {
    KV_KEY_SIZE = 64,
    // A call that has no reply by then has an unknown result.
    KV_CALL_MS = 2000,
    // What is not written again within this time drops out of BUCKET_LIVE.
    KV_LIVE_TTL_MS = 15 * 60 * 1000,
    // NATS's own default.
    NATS_PAYLOAD_BYTES = 1 << 20,
};

enum bucket {
    // What lasts, and what every node watches: the charter, the leases and the edits.
    BUCKET_WORLD,
    // Characters and sessions.
    BUCKET_LIVE,
    BUCKET_COUNT,
};

struct kv_key {
    enum bucket bucket;
    char text[KV_KEY_SIZE];
};

struct kv_entry {
    const char *key;
    struct bytes value;
    uint64_t revision;
    bool deleted;
    // For a change: when it was stored, by NATS's clock, and when it came, by nats_clock_ms.
    int64_t stored_ms;
    int64_t received_ms;
};

enum kv_result {
    KV_DONE,
    // The key had another revision, so nothing was written.
    KV_CONFLICT,
    // A read found nothing. The revision is that of the deletion, or 0 if there is no trace.
    KV_ABSENT,
    // A write may or may not have happened, or may yet.
    KV_UNKNOWN,
};

struct kv_reply {
    enum kv_result result;
    uint64_t revision;
    struct bytes value;
};

// Each call gets exactly one reply, unless `hear` is NULL.
struct kv_call {
    void (*on_reply)(void *context, uint64_t tag, const struct kv_reply *reply);
    uint64_t tag;
};

struct nats_listener {
    void (*node_message)(void *context, struct bytes node_message);
    // The changes to BUCKET_WORLD in their order, from the first. One that has been overwritten
    // may be left out.
    void (*change)(void *context, const struct kv_entry *entry);
    // What a scan finds, and then its end.
    void (*found)(void *context, const struct kv_entry *entry);
    void (*scanned)(void *context, bool is_complete);
    void *context;
    // Called from other threads when there is something for nats_poll.
    void (*wake)(void *waker);
    void *waker;
};

struct nats_traffic {
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t writes;
};

struct nats_client;

// Connects, and then setup.h opens the buckets. Returns NULL on an error, which holds no password.
// What the options point to must outlive the result.
struct nats_client *nats_client_create(const struct nats_options *options, struct error *error);
// Accepts NULL.
void nats_client_destroy(struct nats_client *nats);

// For calls that block, before nats_start.
kvStore *kv_bucket(const struct nats_client *nats, enum bucket bucket);
bool kv_purge_live(struct nats_client *nats, struct error *error);
// Words the failure of such a call. Returns false.
bool nats_fail(natsStatus status, const char *doing, struct error *error);

void nats_start(struct nats_client *nats, struct nats_listener listener);
// Nothing calls the listener afterwards.
void nats_stop(struct nats_client *nats);
// What is left at that time of nats_clock_ms waits for the next call.
void nats_poll(struct nats_client *nats, int64_t until_ms);

// Milliseconds that never go back, and that go on while the machine is suspended.
int64_t nats_clock_ms(void);
// What other nodes post to. It is never 0, and fits in 63 bits.
uint64_t nats_address(const struct nats_client *nats);
bool nats_is_connected(const struct nats_client *nats);
// Takes the newest error that NATS has given since the last call. Returns false if there is none.
bool nats_take_fault(struct nats_client *nats, struct error *fault);
size_t kv_open_calls(const struct nats_client *nats);
struct nats_traffic nats_traffic(const struct nats_client *nats);

void nats_send_to_node(struct nats_client *nats, uint64_t address, struct bytes node_message);

// Both work only if the key's revision is `expected`, where 0 is a key that has left no trace.
void kv_write(struct nats_client *nats, struct kv_key key, struct bytes value, uint64_t expected,
              struct kv_call call);
void kv_delete(struct nats_client *nats, struct kv_key key, uint64_t expected, struct kv_call call);
// It sees every write that has been done.
void kv_read(struct nats_client *nats, struct kv_key key, struct kv_call call);

// Lists the keys of BUCKET_LIVE that match a constant pattern. Only one scan may be under way.
void kv_scan(struct nats_client *nats, const char *pattern);
// Has the watch begin again where it was, in case it has stalled.
void kv_restart_watch(struct nats_client *nats);
