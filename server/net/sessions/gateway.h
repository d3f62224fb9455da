// The sessions round a simulation: packets in, packets out, with no socket and no clock.
//
// News for a peer gathers in one batch, which goes out at the tick. A batch that holds an answer to
// the peer's own request goes out at the next gateway_send_replies instead.
#pragma once

#include "net/access/policy.h"
#include "net/ops/metrics.h"
#include "proto/batch.h"
#include "sim/hosting/driver.h"
#include "sim/interest/interest.h"

enum {
    HUB_TICK_MS = 50,
    // The least time for which a session waits while its client goes to another server.
    GATEWAY_HAND_OFF_MS = 10 * 1000,
    GATEWAY_HELLO_TIMEOUT_MS = 10 * 1000,
    // The largest packet that a client may send.
    GATEWAY_PACKET_LIMIT_BYTES = PROTO_CLIENT_BATCH_LIMIT + CIPHER_OVERHEAD_BYTES,
    // What any peer but a host may send.
    GATEWAY_MESSAGES_PER_S = 250,
    GATEWAY_MESSAGE_BURST = 1000,
    GATEWAY_BYTES_PER_S = 128 << 10,
    // The processor time that a peer's requests may take on end.
    GATEWAY_WORK_BURST_US = 25 * 1000,
    // A peer is behind while more than this waits for it, and is dropped after that long.
    GATEWAY_BACKLOG_BYTES = 4 << 20,
    GATEWAY_BACKLOG_MS = 10 * 1000,
    // It is dropped at once if its backlog grows by this much while it is behind. The size at which
    // it fell behind is not limited, since that may be the view of a whole large world.
    GATEWAY_BACKLOG_GROWTH_BYTES = 8 << 20,
    GATEWAY_HOST_BACKLOG_GROWTH_BYTES = 32 << 20,
    // The most that large backlogs may hold together, not counting those of hosts.
    GATEWAY_LARGE_BACKLOG_BYTES = 1 << 20,
    GATEWAY_TOTAL_BACKLOG_BYTES = 256 << 20,
};

#define GATEWAY_OVERSIZE_CAUSE "a batch may have 64 KiB"

// How to reach one peer. None of the functions may call back into the hub.
struct transport {
    // Sends reliably and in order. The bytes are valid during the call.
    void (*send)(void *context, struct bytes packet);
    // Ends the connection once all that was sent has arrived. The hub has forgotten the peer.
    void (*close)(void *context);
    void *context;
    // The peer is on this machine. On a development server it may do everything, in any role.
    bool trusted;
    // IPv4, in the machine's own byte order. 0, like loopback, is under no limit for an address.
    uint32_t address;
    // Its encryption is left to a proxy on this machine.
    bool behind_local_proxy;
    // The memory that undelivered packets take. It may be NULL, and then so may `abort`.
    size_t (*backlog_bytes)(void *context);
    // Ends the connection at once and discards what waits. The hub has forgotten the peer.
    void (*abort)(void *context);
    // Asks the other end for a sign of life. NULL if the transport gets those by itself.
    void (*probe)(void *context);
};

struct gateway_options {
    // Sees each event of the simulation. May be NULL.
    void (*observe)(void *context, const struct sim_event *event);
    // As in sim_options. May be NULL.
    int64_t (*budget)(void *context, uint64_t plan);
    void *context;
    // For both, 0 is the default.
    int32_t tick_ms;
    int32_t view_range_mm;
    struct policy policy;
    // Seconds since 1970. A policy with a key needs it.
    int64_t (*unix_s)(void);
    // The processor time of this thread. If NULL, requests never wait for their share of it.
    int64_t (*cpu_us)(void);
    // All zeros for none.
    struct sim_driver driver;
};

struct gateway;

// See sim_create.
struct gateway *gateway_create(const struct world *world, struct nav *nav,
                               struct gateway_options options, struct error *error);
void gateway_destroy(struct gateway *gateway);

const struct sim *gateway_sim(const struct gateway *gateway);
const struct policy *gateway_policy(const struct gateway *gateway);
// Transports and the loop add their own counts.
struct metrics *gateway_metrics(struct gateway *gateway);
const struct interest *gateway_interest(const struct gateway *gateway);

// Returns the connection's number, which is used again after it has gone.
uint32_t gateway_connect(struct gateway *gateway, struct transport transport, int64_t now_ms);
void gateway_receive(struct gateway *gateway, uint32_t id, struct bytes packet, int64_t now_ms);

// Notes a sign of life that is no whole batch, such as an acknowledgement or a pong.
void gateway_note_activity(struct gateway *gateway, uint32_t id);
// Has the connection got a session, or asked a registrar for one?
bool gateway_has_login(const struct gateway *gateway, uint32_t id);

struct connection_name {
    char text[sizeof "connection 4294967295 from 255.255.255.255 (\"\")" + SIM_IDENTITY_LIMIT];
};

// For the log: its number, its address, and the identity in its token once that is known.
struct connection_name gateway_connection_name(const struct gateway *gateway, uint32_t id);

// A connection ends in one of three ways. The client leaves, and its characters with it. It is
// lost, and they wait for the grace period. Or it is told a cause, its line is closed, and they go.
void gateway_disconnect(struct gateway *gateway, uint32_t id, int64_t now_ms);
void gateway_drop(struct gateway *gateway, uint32_t id, int64_t now_ms);
void gateway_reject(struct gateway *gateway, uint32_t id, struct message_error cause,
                    int64_t now_ms);
// As a drop, for a client that says that it will resume, as it does after a `handoff`.
void gateway_hand_off(struct gateway *gateway, uint32_t id, int64_t now_ms);

// Both need a registrar. What it does to the hub through the lobby, it does within
// gateway_update_session_store.
struct session_host gateway_session_host(struct gateway *gateway);
enum session_store_state gateway_update_session_store(struct gateway *gateway, int64_t now_ms);

// Advances the simulation, and works on hard plans for about `budget_steps`.
void gateway_work(struct gateway *gateway, int64_t budget_steps, int64_t now_ms);

// Sends the batches that hold an answer.
void gateway_send_replies(struct gateway *gateway);

// Advances the simulation, and sends the batches of the peers whose tick has come. Each peer's tick
// has its own phase, so a caller who comes several times a tick gets an even flow of packets.
void gateway_tick(struct gateway *gateway, int64_t now_ms);

// From now on, that many of each peer's ticks pass between two that send news.
void gateway_skip_ticks(struct gateway *gateway, uint32_t count);

// Sends every batch that is not empty.
void gateway_flush(struct gateway *gateway);
