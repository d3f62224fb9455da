// The other nodes, and the numbered letters to and from each.
//
// An empty letter goes out when nothing else has for a while, so that the loss of the last one
// shows too. A node that finds a gap asks everyone to tell it everything again.
#pragma once

#include "cluster/letters.h"
#include "cluster/regions.h"
#include "cluster/table.h"
#include "cluster/wants.h"

struct fellow {
    // 0 if the slot is free.
    uint64_t id;
    struct node_lease lease;
    uint64_t revision;
    int64_t renewed_ms;
    int64_t buried_ms;

    // The items of the next letter.
    byte_array items;
    uint64_t sent;
    int64_t sent_ms;
    uint64_t received;
    int64_t received_ms;
    // The last of its `asked` that this node has served, and of this node's that it has.
    uint64_t asked;
    uint64_t served;
    struct wishes wishes;
};

struct fellows {
    struct fellow slots[NODE_LIMIT];
    size_t count;
    uint64_t asked;
    byte_array letter;
};

// One bit for each slot.
typedef uint64_t fellow_set;

struct cluster;

void fellows_finish(struct fellows *fellows);

void fellows_update(struct cluster *cluster, uint64_t node, const struct node_lease *lease,
                    const struct bus_entry *entry);
void fellows_remove(struct cluster *cluster, uint64_t node);
// This node has a new id, so the others know nothing of it.
void fellows_start_over(struct cluster *cluster);

// Returns NULL if that is no other living node.
struct fellow *fellows_find(struct cluster *cluster, uint64_t node);
fellow_set fellow_bit(const struct cluster *cluster, const struct fellow *fellow);
// Has it written lately? Accepts NULL.
bool fellow_is_awake(const struct cluster *cluster, const struct fellow *fellow);

void fellow_write(struct cluster *cluster, struct fellow *fellow, struct item item);
void fellows_write(struct cluster *cluster, struct item item);
// Both post what has been written: to some, or to all, with an empty letter where one is due.
void fellows_post(struct cluster *cluster, fellow_set fellows);
void fellows_flush(struct cluster *cluster);
void fellows_read(struct cluster *cluster, struct bytes letter);

// Asks all to tell everything again. The second says if those that are awake have.
void fellows_ask(struct cluster *cluster);
bool fellows_have_served(const struct cluster *cluster, uint64_t asked);
