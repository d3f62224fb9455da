// Merges another node's fresh view into the one that a client has, so that the game gets events
// only for what differs.
//
// Everything is first flagged as stale. The fresh view clears the flag of each item that it has,
// and the rest are removed. Each node has its own ids for objects, so objects are matched by name,
// and the game keeps the id that it saw first.
#pragma once

#include "client/src/replica/view.h"
#include "shared/base/hash_map.h"

// An edge whose state differs from the world file.
struct merge_edge {
    char *name;
    uint32_t index;
    bool passable;
    bool stale;
};

// All zeros is the state before any message.
struct view_merge {
    // True from merge_begin to merge_end.
    bool active;
    // The ids of the objects that the view had at merge_begin.
    struct hash_map ids_by_name;
    // True after the first hand-off, when the game's ids for objects may differ from the node's.
    bool renumbers;
    // The ids that the game knows, by the ids that the node uses.
    struct hash_map ids_by_wire_id;
    uint32_t spares_used;
    // The edges and paints that the game has had events for, since the view does not keep them.
    ARRAY(struct merge_edge) edges;
    ARRAY(struct message_cells) paints;
    // How many of `paints` the fresh view has got past. Every paint after the first new one is new
    // too.
    size_t paints_passed;
    // The keys are the character and the sensor's name of each `entered` that has had no `exited`.
    struct hash_map entries;
};

void merge_begin(struct view_merge *merge, struct replica_view *view);

// Sees each message before the view does, and replaces its object ids with the game's. Returns
// false if the message only repeats what the game knows.
bool merge_filter(struct view_merge *merge, struct replica_view *view, struct message *message);

// Calls `take` with messages that remove or undo whatever the fresh view lacked.
void merge_end(struct view_merge *merge, const struct replica_view *view, int64_t time_ms,
               void (*take)(void *context, const struct message *message), void *context);

// Returns the node's id for an object in view.
uint32_t merge_wire_id(const struct view_merge *merge, uint32_t id);

// Forgets everything and releases all memory. Call it when the view is emptied.
void merge_clear(struct view_merge *merge);
