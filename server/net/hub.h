// The sessions round a simulation: packets in, packets out, with no socket and no clock.
//
// News for a peer gathers in one batch, which goes out at the tick. A batch that holds an answer to
// the peer's own request goes out at the next hub_answer instead.
#pragma once

#include "net/access/policy.h"
#include "net/metrics.h"
#include "proto/batch.h"
#include "sim/hosting/driver.h"
#include "sim/interest/interest.h"

enum {
    HUB_TICK_MS = 50,
    // The least time for which a session waits while its client goes to another server.
    HUB_MOVE_MS = 10 * 1000,
    HUB_HELLO_TIMEOUT_MS = 10 * 1000,
    // What any peer but a host may send.
    HUB_MESSAGES_PER_S = 250,
    HUB_MESSAGE_BURST = 1000,
    HUB_BYTES_PER_S = 128 << 10,
    // The processor time that a peer's requests may take on end.
    HUB_WORK_BURST_US = 25 * 1000,
    // A peer is behind while more than this waits for it, and is dropped after that long.
    HUB_BACKLOG_BYTES = 4 << 20,
    HUB_BACKLOG_MS = 10 * 1000,
    // It is dropped at once if its backlog grows by this much while it is behind. The size at which
    // it fell behind is not limited, since that may be the view of a whole large world.
    HUB_BACKLOG_GROWTH_BYTES = 8 << 20,
    HUB_HOST_BACKLOG_GROWTH_BYTES = 32 << 20,
    // The most that large backlogs may hold together, not counting those of hosts.
    HUB_LARGE_BACKLOG_BYTES = 1 << 20,
    HUB_TOTAL_BACKLOG_BYTES = 256 << 20,
};

#define HUB_OVERSIZE_CAUSE "a batch may have 64 KiB"

// How to reach one peer. None of the functions may call back into the hub.
struct hub_line {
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
    bool sheltered;
    // The memory that undelivered packets take. It may be NULL, and then so may `abort`.
    size_t (*backlog_bytes)(void *context);
    // Ends the connection at once and discards what waits. The hub has forgotten the peer.
    void (*abort)(void *context);
    // Asks the other end for a sign of life. NULL if the transport gets those by itself.
    void (*probe)(void *context);
};

struct hub_options {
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

struct hub;

// See sim_create.
struct hub *hub_create(const struct world *world, struct nav *nav, struct hub_options options,
                       struct error *error);
void hub_destroy(struct hub *hub);

const struct sim *hub_sim(const struct hub *hub);
const struct policy *hub_policy(const struct hub *hub);
// Transports and the loop add their own counts.
struct metrics *hub_metrics(struct hub *hub);
const struct interest *hub_interest(const struct hub *hub);

// Returns the connection's number, which is used again after it has gone.
uint32_t hub_connect(struct hub *hub, struct hub_line line, int64_t now_ms);
void hub_receive(struct hub *hub, uint32_t caller, struct bytes packet, int64_t now_ms);

// Notes a sign of life that is no whole batch, such as an acknowledgement or a pong.
void hub_hear(struct hub *hub, uint32_t caller);
// Has the connection got a session, or asked a registrar for one?
bool hub_is_greeted(const struct hub *hub, uint32_t caller);

struct caller_name {
    char text[sizeof "connection 4294967295 from 255.255.255.255 (\"\")" + SIM_IDENTITY_LIMIT];
};

// For the log: its number, its address, and the identity in its token once that is known.
struct caller_name hub_name_caller(const struct hub *hub, uint32_t number);

// A connection ends in one of three ways. The client leaves, and its characters with it. It is
// lost, and they wait for the grace period. Or it is told a cause, its line is closed, and they go.
void hub_disconnect(struct hub *hub, uint32_t caller, int64_t now_ms);
void hub_drop(struct hub *hub, uint32_t caller, int64_t now_ms);
void hub_turn_away(struct hub *hub, uint32_t caller, struct message_error cause, int64_t now_ms);
// As a drop, for a client that says that it will resume, as it does after a `handoff`.
void hub_move(struct hub *hub, uint32_t caller, int64_t now_ms);

// Both need a registrar. What it does to the hub through the lobby, it does within hub_tend.
struct session_host hub_session_host(struct hub *hub);
enum session_store_state hub_tend(struct hub *hub, int64_t now_ms);

// Advances the simulation, and works on hard plans for about `budget_steps`.
void hub_work(struct hub *hub, int64_t budget_steps, int64_t now_ms);

// Sends the batches that hold an answer.
void hub_answer(struct hub *hub);

// Advances the simulation, and sends the batches of the peers whose tick has come. Each peer's tick
// has its own phase, so a caller who comes several times a tick gets an even flow of packets.
void hub_tick(struct hub *hub, int64_t now_ms);

// From now on, that many of each peer's ticks pass between two that send news.
void hub_skip_ticks(struct hub *hub, uint32_t count);

// Sends every batch that is not empty.
void hub_flush(struct hub *hub);
