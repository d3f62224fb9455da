// The sessions that are open on this node. Each is a peer of the simulation.
//
// A session's *home* is the node that its client is connected to, and there the session is *local*.
// A node also opens the session of every character that it has authority over, and of each host
// that commands one of those.
#pragma once

#include "cluster/core/records.h"
#include "cluster/core/request_queue.h"
#include "cluster/core/round_robin.h"
#include "shared/base/hash_map.h"

enum {
    // How often the record of a session that is not local is read, to see whether it has ended.
    SESSION_CHECK_MS = 3000,
};

enum recall_step {
    RECALL_IDLE,
    RECALL_READING_PLAYER,
    RECALL_READING_CHARACTER,
    // The lookup begins again at `step_ms`.
    RECALL_WAITING,
    // The `join` may go on, with `state` if there is a character to bring back.
    RECALL_READY,
};

// The lookup of the stored character that a player's next `join` brings back.
struct recall {
    enum recall_step step;
    int64_t began_ms;
    int64_t step_ms;
    // The character, or 0, and what its player's record has of it.
    uint32_t id;
    uint64_t epoch;
    byte_array state;
    // The character's own record has been found absent, with this revision.
    bool is_absent;
    uint64_t deleted_revision;
};

struct cluster_session {
    uint32_t peer;
    // Only `name` is valid unless the session is local. `characters` is always empty, because the
    // simulation has that list.
    struct session_record record;
    uint64_t revision;
    bool is_local;
    // True if the session's record is to be deleted, or its persistent host marked as away.
    bool has_ended;
    // True while the simulation removes the session's characters because it has ended.
    bool is_closing;
    // True while the session is in the round robin's urgent queue.
    bool is_urgent;

    // True while a NATS call for the record is in flight.
    bool call_in_flight;
    // Counts the logins to the session on this node. A reply is ignored if the count has changed
    // since its call was made.
    uint64_t login_count;
    uint64_t login_count_at_call;
    // True if the record may have changed, so that the next call must be a read.
    bool must_read;
    // When a read last gave no usable answer.
    int64_t failed_ms;
    // The number of changes so far, the number in the write in flight, and the number saved.
    uint64_t version;
    uint64_t writing_version;
    uint64_t saved_version;
    // When the record is next refreshed or, if the session is not local, read.
    int64_t due_ms;
    // When this node first saw that the session's home was dead, or 0.
    int64_t home_died_ms;
    // If the session is not local: its home, while that node is not known to be silent, or else 0.
    uint64_t watched_home;
    // When another node last relayed a command of the session's.
    int64_t commanded_ms;
    // When this node next rewrites the record of a persistent host that has no home.
    int64_t refresh_ms;

    // The node that the client was last redirected to, and when.
    uint64_t redirected_to;
    int64_t redirected_ms;
    // How many of the session's edits are being written to NATS.
    size_t open_edits;
    // Requests that wait for earlier edits, for a block of character ids, or for `recall`.
    struct request_queue requests;
    struct recall recall;
};

struct cluster_sessions {
    struct hash_map by_id;
    // An unused peer number has NULL.
    ARRAY(struct cluster_session *) by_peer;
    // Schedules the reviews. Its urgent queue holds peer numbers.
    struct round_robin round_robin;
};

// Returns true for a player whose characters are kept after its session has ended.
static inline bool session_is_stored_player(const struct cluster_session *session)
{
    const struct sim_rights *rights = &session->record.name.grant.rights;
    return rights->identity[0] != '\0' && !rights->is_persistent;
}

struct cluster;

void cluster_sessions_finish(struct cluster_sessions *sessions);

// Both return NULL if no such session is open on this node.
struct cluster_session *cluster_find_session(const struct cluster *cluster, uint64_t id);
struct cluster_session *cluster_session_at(const struct cluster *cluster, uint32_t peer);
// Opens the session on this node if it is not open yet.
struct cluster_session *cluster_get_session(struct cluster *cluster,
                                            const struct session_name *name);
// Frees the entry of a session that has been closed.
void cluster_forget_session(struct cluster *cluster, struct cluster_session *session);
size_t cluster_count_local_sessions(const struct cluster *cluster);

// Has the session reviewed in the next update, ahead of its turn.
void cluster_wake_session(struct cluster *cluster, struct cluster_session *session);
// Schedules a write of the session's record. Returns a version for cluster_session_is_saved.
uint64_t cluster_change_session(struct cluster *cluster, struct cluster_session *session);
// Returns true once that version is in NATS, or if another node is now responsible for the record.
bool cluster_session_is_saved(const struct cluster_session *session, uint64_t version);
// Schedules the deletion of the session's record, after which the session is closed.
void cluster_end_session(struct cluster *cluster, struct cluster_session *session);
// Schedules a read of the session's record, if the session is open on this node.
void cluster_reread_session(struct cluster *cluster, uint64_t id);
