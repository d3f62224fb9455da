// A node's connection to NATS: messages to other nodes, and two key-value buckets.
//
// After nats_start, no call blocks. Background threads do the waiting, and nats_poll delivers the
// results on the caller's thread. Any node message may be lost, but those from one node to another
// keep their order.
#pragma once

#include "cluster/nats/options.h"
#include "shared/base/bytes.h"
#include "shared/base/error.h"

#include <nats/nats.h>

enum {
    KV_KEY_SIZE = 64,
    // A call that has no reply within this time ends with KV_UNKNOWN.
    KV_CALL_MS = 2000,
    // An entry of BUCKET_LIVE expires unless it is written again within this time.
    KV_LIVE_TTL_MS = 15 * 60 * 1000,
    // The default of the NATS server's max_payload.
    NATS_PAYLOAD_BYTES = 1 << 20,
};

enum bucket {
    // The config, the leases, the edits and the stored players. They never expire, and every node
    // watches them.
    BUCKET_WORLD,
    // The records of characters and sessions.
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
    // Only for the watch: when the entry was stored, by the NATS server's clock, and when it was
    // received, by nats_clock_ms.
    int64_t stored_ms;
    int64_t received_ms;
};

enum kv_result {
    KV_DONE,
    // The key had another revision, so nothing was written.
    KV_CONFLICT,
    // A read found nothing. The revision is that of the deletion, or 0 if there is no trace.
    KV_ABSENT,
    // The call failed or timed out. A write may have taken effect, or may still do so.
    KV_UNKNOWN,
};

struct kv_reply {
    enum kv_result result;
    uint64_t revision;
    struct bytes value;
};

// `on_reply` is called exactly once for each call, with the `tag`. It may be NULL.
struct kv_call {
    void (*on_reply)(void *context, uint64_t tag, const struct kv_reply *reply);
    uint64_t tag;
};

struct nats_listener {
    void (*node_message)(void *context, struct bytes node_message);
    // The watch: every change to BUCKET_WORLD, in order from the first. A change that has since
    // been overwritten may be left out.
    void (*change)(void *context, const struct kv_entry *entry);
    // Each entry that kv_scan finds, and then the end of the scan.
    void (*scan_entry)(void *context, const struct kv_entry *entry);
    void (*scan_end)(void *context, bool is_complete);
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

// Connects to NATS. setup.h then opens the buckets. Returns NULL on an error, whose text never
// holds a password. What the options point to must outlive the result.
struct nats_client *nats_client_create(const struct nats_options *options, struct error *error);
// Accepts NULL.
void nats_client_destroy(struct nats_client *nats);

// These two are for blocking calls, before nats_start.
kvStore *kv_bucket(const struct nats_client *nats, enum bucket bucket);
bool kv_purge_live(struct nats_client *nats, struct error *error);
// Describes the failure of a blocking call in `error`. Returns false.
bool nats_fail(natsStatus status, const char *doing, struct error *error);

void nats_start(struct nats_client *nats, struct nats_listener listener);
// The listener is not called after this returns.
void nats_stop(struct nats_client *nats);
// Calls the listener for what has arrived. Whatever remains at `until_ms` waits for the next call.
void nats_poll(struct nats_client *nats, int64_t until_ms);

// Returns a monotonic time that keeps running while the machine is suspended.
int64_t nats_clock_ms(void);
// Returns the address at which other nodes reach this one. It is never 0, and fits in 63 bits.
uint64_t nats_address(const struct nats_client *nats);
bool nats_is_connected(const struct nats_client *nats);
// Takes the newest error that NATS has given since the last call. Returns false if there is none.
bool nats_take_fault(struct nats_client *nats, struct error *fault);
size_t kv_open_calls(const struct nats_client *nats);
struct nats_traffic nats_traffic(const struct nats_client *nats);

void nats_send_to_node(struct nats_client *nats, uint64_t address, struct bytes node_message);

// Both succeed only if the key's revision is `expected`, which is 0 for a key that was never
// written or has expired.
void kv_write(struct nats_client *nats, struct kv_key key, struct bytes value, uint64_t expected,
              struct kv_call call);
void kv_delete(struct nats_client *nats, struct kv_key key, uint64_t expected, struct kv_call call);
// A read sees every write that was confirmed before it.
void kv_read(struct nats_client *nats, struct kv_key key, struct kv_call call);

// Lists the entries of BUCKET_LIVE whose keys match `pattern`, which must outlive the scan. Only
// one scan may run at a time.
void kv_scan(struct nats_client *nats, const char *pattern);
// Restarts the watch from the last revision that it delivered, in case it has stalled.
void kv_restart_watch(struct nats_client *nats);
