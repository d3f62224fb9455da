// Stores the edits of the world in NATS. Every node applies an edit when the watch delivers it.
//
// A key stands for one object, one edge, or one cost for one rectangle, and holds its latest state.
// An object that is moved again and again therefore takes one entry, and a joining node reads only
// that. The node that receives a request computes the new state from the current one, and writes it
// by compare-and-set. After a conflict it computes the state again.
#pragma once

#include "cluster/core/context.h"

// An edit that this node is writing.
struct pending_edit {
    // The number in the edit's key.
    uint64_t key;
    uint64_t session_id;
    struct message *request;
    int64_t deadline_ms;
    // The value being written, the revision that it replaces, and the tag of the call.
    byte_array value;
    uint64_t replaces;
    uint64_t tag;
    // `result` and `revision` are valid once `has_reply` is true.
    bool has_reply;
    enum kv_result result;
    uint64_t revision;
    // True if the simulation has already answered the request with an error.
    bool refused;
};

struct edit_store {
    // Oldest first.
    ARRAY(struct pending_edit) open;
    uint64_t last_tag;
    // Maps the number in each key to an allocated uint64_t, which is that key's revision.
    struct hash_map revisions;
    // The revision of the last edit to an edge or to cells.
    uint64_t ground_revision;
    // This node's own edit while the simulation is applying it, and otherwise NULL.
    struct pending_edit *applying;
};

void edit_store_finish(struct edit_store *store);

// Starts to write an edit for a session that may edit. Returns false if it must wait for earlier
// edits.
bool edit_store_begin(struct cluster *cluster, struct cluster_session *session,
                      const struct message *request);
// Applies an edit that the watch has delivered.
void edit_store_on_change(struct cluster *cluster, uint64_t key, const struct kv_entry *entry);
// Answers the edits that are stored or overdue, and retries those that had a conflict.
void edit_store_update(struct cluster *cluster);
