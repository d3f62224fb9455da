// Edits. Each is stored in the bucket first, and every node applies it when the watch brings it.
//
// A key stands for one object, one edge, or one cost for one rectangle, and holds the last word on
// it. So an object that moves for ever takes one entry, and a node that joins reads just that. The
// node that takes a request works out the new state from the last, and writes it by
// compare-and-set. If another has been quicker, it works it out again.
#pragma once

#include "cluster/records.h"
#include "cluster/table.h"

struct change {
    // The number in its key.
    uint64_t subject;
    uint64_t session;
    struct message *request;
    int64_t deadline_ms;
    // The revision that its write replaces, the call's tag, and the reply if it has come.
    uint64_t replaces;
    uint64_t tag;
    bool has_reply;
    enum bus_result result;
    uint64_t revision;
    // What was written.
    byte_array value;
    // It has had an error for an answer.
    bool refused;
};

struct changes {
    // Those that this node is writing, oldest first.
    ARRAY(struct change) open;
    uint64_t last_tag;
    // The revision of each subject, in a block of its own.
    struct table revisions;
    // Of the last change to an edge or to cells.
    uint64_t ground_revision;
    // The one that is being applied, or NULL.
    struct change *applying;
};

struct cluster;
struct member;

void changes_finish(struct changes *changes);

// Takes an edit from one who may edit. Returns false if it has to wait for earlier ones.
bool changes_begin(struct cluster *cluster, struct member *member, const struct message *request);
void changes_hear(struct cluster *cluster, uint64_t subject, const struct bus_entry *entry);
void changes_tend(struct cluster *cluster);
