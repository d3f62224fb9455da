// The way to NATS: letters between nodes, and two key-value buckets.
//
// Once it is made, nothing here blocks. Other threads do the waiting, and all that comes back is
// handed over in bus_poll, on the caller's thread. Any letter may be lost, but those from one node
// to another keep their order.
#pragma once

#include "cluster/nats_options.h"
#include "proto/bytes.h"
#include "shared/base/error.h"

#include <nats/nats.h>

enum {
    BUS_KEY_SIZE = 64,
    // A call that has no reply by then has an unknown result.
    BUS_CALL_MS = 2000,
    // What is not written again within this time drops out of BUCKET_LIVE.
    BUS_LIVE_LIFE_MS = 15 * 60 * 1000,
    // NATS's own default.
    BUS_PAYLOAD_BYTES = 1 << 20,
};

enum bucket {
    // What lasts, and what every node watches: the charter, the leases and the edits.
    BUCKET_WORLD,
    // Characters and sessions.
    BUCKET_LIVE,
    BUCKET_COUNT,
};

struct bus_key {
    enum bucket bucket;
    char text[BUS_KEY_SIZE];
};

struct bus_entry {
    const char *key;
    struct bytes value;
    uint64_t revision;
    bool deleted;
    // For a change: when it was stored, by NATS's clock, and when it came, by bus_clock_ms.
    int64_t stored_ms;
    int64_t came_ms;
};

enum bus_result {
    BUS_DONE,
    // The key had another revision, so nothing was written.
    BUS_CONFLICT,
    // A read found nothing. The revision is that of the deletion, or 0 if there is no trace.
    BUS_ABSENT,
    // A write may or may not have happened, or may yet.
    BUS_UNKNOWN,
};

struct bus_reply {
    enum bus_result result;
    uint64_t revision;
    struct bytes value;
};

// Each call gets exactly one reply, unless `hear` is NULL.
struct bus_call {
    void (*hear)(void *context, uint64_t tag, const struct bus_reply *reply);
    uint64_t tag;
};

struct bus_listener {
    void (*letter)(void *context, struct bytes letter);
    // The changes to BUCKET_WORLD in their order, from the first. One that has been overwritten
    // may be left out.
    void (*change)(void *context, const struct bus_entry *entry);
    // What a scan finds, and then its end.
    void (*found)(void *context, const struct bus_entry *entry);
    void (*scanned)(void *context, bool is_whole);
    void *context;
    // Called from other threads when there is something for bus_poll.
    void (*wake)(void *waker);
    void *waker;
};

struct bus_traffic {
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t writes;
};

struct bus;

// Connects, and then setup.h opens the buckets. Returns NULL on an error, which holds no password.
// What the options point to must outlive the result.
struct bus *bus_create(const struct nats_options *options, struct error *error);
// Accepts NULL.
void bus_destroy(struct bus *bus);

// For calls that block, before bus_start.
kvStore *bus_bucket(const struct bus *bus, enum bucket bucket);
bool bus_empty_live(struct bus *bus, struct error *error);
// Words the failure of such a call. Returns false.
bool bus_fail(natsStatus status, const char *doing, struct error *error);

void bus_start(struct bus *bus, struct bus_listener listener);
// Nothing calls the listener afterwards.
void bus_stop(struct bus *bus);
// What is left at that time of bus_clock_ms waits for the next call.
void bus_poll(struct bus *bus, int64_t until_ms);

// Milliseconds that never go back, and that go on while the machine is suspended.
int64_t bus_clock_ms(void);
// What other nodes post to. It is never 0, and fits in 63 bits.
uint64_t bus_address(const struct bus *bus);
bool bus_is_connected(const struct bus *bus);
// Takes the newest error that NATS has given since the last call. Returns false if there is none.
bool bus_take_fault(struct bus *bus, struct error *fault);
size_t bus_open_calls(const struct bus *bus);
struct bus_traffic bus_traffic(const struct bus *bus);

void bus_post(struct bus *bus, uint64_t address, struct bytes letter);

// Both work only if the key's revision is `expected`, where 0 is a key that has left no trace.
void bus_write(struct bus *bus, struct bus_key key, struct bytes value, uint64_t expected,
               struct bus_call call);
void bus_delete(struct bus *bus, struct bus_key key, uint64_t expected, struct bus_call call);
// It sees every write that has been done.
void bus_read(struct bus *bus, struct bus_key key, struct bus_call call);

// Lists the keys of BUCKET_LIVE that match a constant pattern. Only one scan may be under way.
void bus_scan(struct bus *bus, const char *pattern);
// Has the watch begin again where it was, in case it has stalled.
void bus_rewatch(struct bus *bus);
