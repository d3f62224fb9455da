// The state of one node, and the operations that all parts of the cluster code share.
//
// Times are by nats_clock_ms unless they are called the world's time. The simulation must not be
// re-entered, so a handler of its events only records them and queues node messages. All other work
// waits for the next update, which the server runs every few milliseconds.
#pragma once

#include "cluster/core/characters.h"
#include "cluster/core/clock.h"
#include "cluster/core/sessions.h"

enum {
    // An unchanged record is written again after this time, so that it does not expire.
    REFRESH_MS = KV_LIVE_TTL_MS / 3,
    // Reads and writes of character records wait while this many calls to NATS are in flight.
    OPEN_CALL_LIMIT = 1024,
    // An update defers its remaining work after this time, so that the lease is renewed promptly.
    UPDATE_BUDGET_MS = 20,
    // The largest character record or update that is sent to NATS.
    CHARACTER_LIMIT_BYTES = NATS_PAYLOAD_BYTES / 2,
};

#define NO_NATS_CAUSE "this node cannot write to NATS"

enum cluster_stage {
    STAGE_STARTING,
    STAGE_SERVING,
    // The node is handing its regions, characters and clients to other nodes.
    STAGE_STOPPING,
    // The node is deleting its lease, and waits for the watch to confirm that.
    STAGE_LEAVING,
    STAGE_ENDED,
};

// Totals for /metrics.
struct cluster_counters {
    uint64_t handed_out;
    uint64_t handed_in;
    uint64_t failed_over;
    uint64_t gaps;
    uint64_t relayed;
    uint64_t message_bytes;
};

struct cluster {
    struct cluster_options options;
    struct nats_client *nats;
    struct cluster_config config;
    struct regions regions;
    struct shared_clock clock;

    struct sim *sim;
    // The recorder's driver, or all zeros.
    struct sim_driver inner;
    // The server's callbacks, which receive the simulation's events after the cluster has.
    struct sim_options server;
    struct session_host session_host;

    enum cluster_stage stage;
    // When the node entered its stage.
    int64_t stage_ms;
    bool has_served;
    bool is_disconnected;
    // When a stopping node handed off its last character, or 0.
    int64_t emptied_ms;
    // Why the node stopped. The text is empty if it was asked to.
    struct error fault;
    // What /healthz reports. The text is empty while the node is healthy.
    struct error trouble;
    // The NATS error that was logged last, when any last occurred, and when one was last logged.
    struct error nats_fault;
    int64_t nats_fault_ms;
    int64_t nats_fault_logged_ms;
    // Neither time advances during an update.
    int64_t now_ms;
    int64_t world_ms;
    // When the server's own clock was 0, by nats_clock_ms.
    int64_t server_start_ms;
    bool is_updating;
    // The revision of the last change that the watch of BUCKET_WORLD delivered, and when it did.
    uint64_t world_revision;
    int64_t world_seen_ms;

    struct cluster_characters characters;
    struct cluster_sessions sessions;
    // Maps the number of each unanswered login request to its struct pending_login.
    struct hash_map logins;
    // Maps the id of each session whose client is changing nodes to its struct event_pause.
    struct hash_map event_pauses;
    struct cluster_counters counters;

    // The state of the other folders. Only code that includes a module's header can look inside.
    struct leases *leases;
    struct cluster_nodes *nodes;
    struct region_leases *region_leases;
    struct edit_store *edit_store;
    struct subscriptions *subscriptions;
    struct character_ids *ids;
    struct command_relay *relay;
    struct failover *failover;
    struct stored_players *stored_players;
    struct game_events *game_events;

    // Scratch space for cluster_writer, cluster_pack and cluster_unpack.
    byte_array value;
    struct batch batch;
    struct batch_reader *reader;
};

// Passes an input to the simulation, through the recorder if there is one, at the world's time.
void cluster_apply(struct cluster *cluster, struct sim_input input);
// Sends a message to a client of this node.
void cluster_send(struct cluster *cluster, uint32_t peer, struct message message);
void cluster_refuse(struct cluster *cluster, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause);
void cluster_log(const struct cluster *cluster, enum cluster_log_level severity, const char *format,
                 ...) __attribute__((format(printf, 3, 4)));

// Returns true once the current update has taken UPDATE_BUDGET_MS.
bool cluster_is_over_budget(const struct cluster *cluster);

// Empties `cluster->value`, and returns a writer into it.
struct codec cluster_writer(struct cluster *cluster);
// Encodes one message as a batch. The result lasts until `cluster->batch` is next used.
struct bytes cluster_pack(struct cluster *cluster, const struct message *message);
// Returns a copy of a batch's first message, or NULL if it is malformed. Release it with free.
struct message *cluster_unpack(struct cluster *cluster, struct bytes packet);

// Does nothing if the node is already past that stage.
void cluster_enter_stage(struct cluster *cluster, enum cluster_stage stage);
// Stops the node without handing anything off. cluster_destroy then reports the cause.
void cluster_fail(struct cluster *cluster, const struct error *cause);
