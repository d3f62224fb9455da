// All that a node holds, for the cluster's own files to share.
//
// Times are by bus_clock_ms, unless they are called the world's. Nothing is done from within the
// simulation's events but to take notes and to write letters. The rest waits for `tend`.
#pragma once

#include "cluster/changes.h"
#include "cluster/charter.h"
#include "cluster/ids.h"
#include "cluster/leases.h"
#include "cluster/members.h"
#include "cluster/relay.h"
#include "cluster/rescue.h"
#include "cluster/tenure.h"
#include "cluster/wards.h"

enum {
    // A record that has not changed is written again after this, or it would drop out.
    REFRESH_MS = BUS_LIVE_LIFE_MS / 3,
    // Work that can wait does so while this many calls are open.
    OPEN_CALL_LIMIT = 1024,
    // It also waits once a `tend` has taken this long, so that the lease is renewed in time.
    TURN_MS = 20,
    // The most of a letter that one character may take.
    CHARACTER_LIMIT_BYTES = BUS_PAYLOAD_BYTES / 2,
};

#define UNFIT_CAUSE "this node cannot reach NATS"

enum stage {
    STAGE_STARTING,
    STAGE_SERVING,
    // It hands everything over.
    STAGE_STOPPING,
    // It has given up its lease, and waits to see that.
    STAGE_LEAVING,
    STAGE_ENDED,
};

struct counts {
    uint64_t handed_out;
    uint64_t handed_in;
    uint64_t rescued;
    uint64_t gaps;
    uint64_t relayed;
    uint64_t letter_bytes;
};

struct cluster {
    struct cluster_options options;
    struct bus *bus;
    struct charter charter;
    struct regions regions;
    struct shared_clock clock;

    struct sim *sim;
    struct sim_driver inner;
    // The server's own.
    struct sim_options server;
    struct session_host session_host;

    enum stage stage;
    int64_t stage_ms;
    bool has_served;
    bool is_cut_off;
    // Since when a node that is stopping has had no character, or 0.
    int64_t emptied_ms;
    // Why it has ended, or empty if it was asked to.
    struct error fault;
    struct error trouble;
    // This error of NATS was logged last. The times say when any last came, and when that was
    // logged.
    struct error nats_fault;
    int64_t nats_fault_ms;
    int64_t nats_fault_logged_ms;
    // Both stand still during `tend`.
    int64_t now_ms;
    int64_t world_ms;
    bool tending;
    // Of the last change to BUCKET_WORLD that has come.
    uint64_t world_revision;
    int64_t world_heard_ms;

    struct leases leases;
    struct fellows fellows;
    struct tenure tenure;
    struct ids ids;
    struct changes changes;
    struct members members;
    struct wards wards;
    struct wants wants;
    struct relay relay;
    struct rescue rescue;
    struct counts counts;

    // Working space.
    byte_array value;
    struct batch batch;
    struct batch_reader *reader;
};

// cluster.c

// Passes an input on, at the world's time.
void cluster_apply(struct cluster *cluster, struct sim_input input);
// Sends a message to a client of this node.
void cluster_tell(struct cluster *cluster, uint32_t peer, struct message message);
void cluster_refuse(struct cluster *cluster, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause);
void cluster_say(const struct cluster *cluster, enum cluster_tone tone, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Has this `tend` used up its TURN_MS?
bool cluster_is_late(const struct cluster *cluster);

// A writer into `cluster->value`, which it empties first.
struct codec cluster_writer(struct cluster *cluster);
// A batch of that one message, in `cluster->batch`.
struct bytes cluster_pack(struct cluster *cluster, const struct message *message);
// The first message of a batch, or NULL. Release it with free().
struct message *cluster_unpack(struct cluster *cluster, struct bytes packet);

// stages.c

void stages_tend(struct cluster *cluster);
void cluster_enter_stage(struct cluster *cluster, enum stage stage);
// Has the node stop, and then fail with that cause.
void cluster_fail(struct cluster *cluster, const struct error *cause);

// figures.c

void cluster_report(void *context, void (*print)(void *page, struct metric_sample metric_sample),
                    void *page);
