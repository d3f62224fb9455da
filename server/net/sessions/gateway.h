// The gateway stands between the transports and the simulation. It logs clients in, turns their
// packets into inputs, and turns events into packets. It has no socket and reads no clock.
//
// Updates for a peer gather in one batch, which is sent at the peer's tick. A batch that holds a
// reply to the peer's own request is sent sooner, by the next gateway_send_replies.
#pragma once

#include "net/access/policy.h"
#include "net/ops/metrics.h"
#include "proto/batch.h"
#include "sim/hosting/driver.h"
#include "sim/interest/interest.h"

enum {
    GATEWAY_TICK_MS = 50,
    // A session waits at least this long for a client that is moving to another server.
    GATEWAY_HANDOFF_GRACE_MS = 10 * 1000,
    GATEWAY_HELLO_TIMEOUT_MS = 10 * 1000,
    // The largest packet that a client may send.
    GATEWAY_PACKET_LIMIT_BYTES = PROTO_CLIENT_BATCH_LIMIT + CIPHER_OVERHEAD_BYTES,
    // The rate limits of every peer except a host.
    GATEWAY_MESSAGES_PER_S = 250,
    GATEWAY_MESSAGE_BURST = 1000,
    GATEWAY_BYTES_PER_S = 128 << 10,
    // The limits on `send`, for the same peers.
    GATEWAY_SENDS_PER_S = 60,
    GATEWAY_SEND_BURST = 120,
    GATEWAY_SEND_BYTES_PER_S = 16 << 10,
    GATEWAY_SEND_BURST_BYTES = 64 << 10,
    // The rate at which a client that predicts is sent tiles.
    GATEWAY_TILE_BYTES_PER_S = 64 << 10,
    GATEWAY_TILE_BURST_BYTES = 128 << 10,
    // The processor time that one peer's requests may take in a burst.
    GATEWAY_WORK_BURST_US = 25 * 1000,
    // A peer is behind while its backlog exceeds this size, and may stay behind for this long.
    GATEWAY_BACKLOG_BYTES = 4 << 20,
    GATEWAY_BACKLOG_MS = 10 * 1000,
    // A peer is dropped at once if its backlog grows by this much while it is behind. The size at
    // which it fell behind is not limited, since that may be the first view of a large world.
    GATEWAY_BACKLOG_GROWTH_BYTES = 8 << 20,
    GATEWAY_HOST_BACKLOG_GROWTH_BYTES = 32 << 20,
    // Backlogs over the first size may total the second size. Those of hosts do not count.
    GATEWAY_LARGE_BACKLOG_BYTES = 1 << 20,
    GATEWAY_TOTAL_BACKLOG_BYTES = 256 << 20,
};

#define GATEWAY_OVERSIZE_CAUSE "a batch may have 64 KiB"

// How the gateway reaches one client. None of the functions may call back into the gateway.
struct transport {
    // Sends reliably and in order. The bytes are valid during the call.
    void (*send)(void *context, struct bytes packet);
    // Closes the connection once all that was sent has arrived. Its id is already invalid.
    void (*close)(void *context);
    void *context;
    // The client is on this machine, so a development server gives it every right in any role.
    bool trusted;
    // The client's IPv4 address, in host byte order. 0 and loopback have no per-address limits.
    uint32_t address;
    // The client came through this machine, where a proxy is responsible for encryption.
    bool behind_local_proxy;
    // Returns the memory that undelivered packets take. If this is NULL, `abort` may be NULL too.
    size_t (*backlog_bytes)(void *context);
    // Closes the connection at once and discards its backlog. Its id is already invalid.
    void (*abort)(void *context);
    // Pings the client. This is NULL if the transport pings by itself.
    void (*probe)(void *context);
};

struct gateway_options {
    // Sees each event of the simulation. May be NULL.
    void (*observe)(void *context, const struct sim_event *event);
    // As in sim_options. May be NULL.
    int64_t (*budget)(void *context, uint64_t plan);
    void *context;
    // For each of these two, 0 selects the default.
    int32_t tick_ms;
    int32_t view_range_mm;
    struct policy policy;
    // Returns seconds since 1970, for checking tokens. A policy with a key needs it.
    int64_t (*unix_s)(void);
    // Returns this thread's processor time. If it is NULL, requests are never throttled.
    int64_t (*cpu_us)(void);
    // With all zeros, the gateway calls the simulation directly.
    struct sim_driver driver;
};

struct gateway;

// `world` and `nav` are as for sim_create. Returns NULL on an error.
struct gateway *gateway_create(const struct world *world, struct nav *nav,
                               struct gateway_options options, struct error *error);
void gateway_destroy(struct gateway *gateway);

const struct sim *gateway_sim(const struct gateway *gateway);
const struct policy *gateway_policy(const struct gateway *gateway);
// The result is writable, so that the transports and the event loop can add their own counts.
struct metrics *gateway_metrics(struct gateway *gateway);
const struct interest *gateway_interest(const struct gateway *gateway);

// Returns the new connection's id, which is reused after the connection has ended.
uint32_t gateway_connect(struct gateway *gateway, struct transport transport, int64_t now_ms);
void gateway_receive(struct gateway *gateway, uint32_t id, struct bytes packet, int64_t now_ms);

// Notes that the client is alive, on traffic that is not a batch, such as an acknowledgement.
void gateway_note_activity(struct gateway *gateway, uint32_t id);
// Returns true if the connection has a session, or is waiting for the session store to give it one.
bool gateway_has_login(const struct gateway *gateway, uint32_t id);

struct connection_name {
    char text[sizeof "connection 4294967295 from 255.255.255.255 (\"\")" + SIM_IDENTITY_LIMIT];
};

// Describes a connection for the log: its id, its address and, once known, its identity.
struct connection_name gateway_connection_name(const struct gateway *gateway, uint32_t id);

// Ends a connection that the client has closed. Its session ends and its characters leave, unless
// it is a persistent host's.
void gateway_disconnect(struct gateway *gateway, uint32_t id, int64_t now_ms);
// Ends a connection that was lost. Its session can be resumed during the grace period.
void gateway_drop(struct gateway *gateway, uint32_t id, int64_t now_ms);
// Sends the client a cause, closes its transport, and ends its session.
void gateway_reject(struct gateway *gateway, uint32_t id, struct message_error cause,
                    int64_t now_ms);
// Works like gateway_drop, for a client that has said that it will resume, as after a `handoff`.
void gateway_hand_off(struct gateway *gateway, uint32_t id, int64_t now_ms);

// These two need a driver with a session store. The store may use the session host only during
// gateway_update_session_store.
struct session_host gateway_session_host(struct gateway *gateway);
enum session_store_state gateway_update_session_store(struct gateway *gateway, int64_t now_ms);

// Advances the simulation, runs throttled requests, and cuts tiles.
void gateway_work(struct gateway *gateway, int64_t now_ms);

// The gateway does no work on searches. Its caller does, and ends each one that is ready.
struct searches *gateway_searches(struct gateway *gateway);
void gateway_end_search(struct gateway *gateway, uint64_t plan, int64_t now_ms);

// Sends the batches that hold a reply.
void gateway_send_replies(struct gateway *gateway);

// Advances the simulation, and sends the batches of the peers whose tick has come. Each peer's tick
// has its own phase, so calling this several times a tick gives an even flow of packets.
void gateway_tick(struct gateway *gateway, int64_t now_ms);

// Makes each peer skip `count` ticks after each tick that sends it updates.
void gateway_skip_ticks(struct gateway *gateway, uint32_t count);

// Sends every batch that is not empty.
void gateway_flush(struct gateway *gateway);
