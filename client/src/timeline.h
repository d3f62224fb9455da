// One character's paths in the order in which they take effect: a little of its past, the path in
// force, and any that are yet to start.
#pragma once

#include "proto/message.h"
#include "shared/motion/path_queue.h"

struct replica_path {
    uint32_t seq;
    enum path_reason reason;
    enum path_status status;
    // It is a teleport, or it replaced one that had yet to be drawn.
    bool jumps;
    struct motion motion;
};

enum {
    // The path in force and the one before it.
    TIMELINE_USUAL_COUNT = 2
};

// Both `seq` and the start time ascend. All zeros is an empty timeline, and any other must stay
// where it is. Items from `count` on only keep the memory of dropped paths, for the next ones.
typedef struct {
    struct replica_path *items;
    size_t count;
    size_t capacity;
    // The items, for as long as they fit.
    struct replica_path usual[TIMELINE_USUAL_COUNT];
} timeline;

// The path's `seq` must be the highest so far. `drawn_ms` is how far they have been drawn.
void timeline_add(timeline *paths, const struct message_path *path, int64_t drawn_ms);

// Drops the paths that had been replaced by a time.
void timeline_forget(timeline *paths, int64_t time_ms);

void timeline_finish(timeline *paths);
