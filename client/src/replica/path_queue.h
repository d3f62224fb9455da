// A client's path queue for one character: a little of its past, the path in force, and any that
// are yet to start. shared/motion/path_queue.h has the rules.
#pragma once

#include "proto/message.h"
#include "shared/motion/path_queue.h"

struct replica_path {
    uint32_t seq;
    enum path_reason reason;
    enum path_status status;
    // True if the path is a teleport, or replaced a teleport that had not been drawn yet.
    bool jumps;
    // These are as in the message.
    bool has_yaw;
    bool keeps_yaw;
    int32_t yaw_mdeg;
    enum leg_kind kind;
    // How the paths before this one left the character facing.
    int32_t earlier_yaw_mdeg;
    struct motion motion;
};

enum {
    // A queue usually holds only the path in force and the one before it.
    REPLICA_INLINE_PATH_COUNT = 2
};

// Both `seq` and the start time ascend. All zeros is an empty queue. Any other must not be moved,
// since `items` may point into it. Items from `count` on keep the memory of dropped paths for
// reuse.
struct replica_path_queue {
    struct replica_path *items;
    size_t count;
    size_t capacity;
    // The items are stored here for as long as they fit.
    struct replica_path inline_items[REPLICA_INLINE_PATH_COUNT];
};

// The path's `seq` must be the highest so far. `drawn_ms` is the time that is being drawn.
void replica_path_queue_add(struct replica_path_queue *paths, const struct message_path *path,
                            int64_t drawn_ms);

// The path in force at a time. The queue must not be empty.
static inline const struct replica_path *
replica_path_queue_at(const struct replica_path_queue *paths, int64_t time_ms)
{
    return &paths->items[PATH_QUEUE_INDEX_AT(*paths, time_ms)];
}

// How a character faces at a time on this path, unless it has been told to `face`.
int32_t replica_path_yaw(const struct replica_path *path, int64_t time_ms);
// A jump or a drop is over with its path, but a character may rest on a ladder.
enum leg_kind replica_path_kind(const struct replica_path *path, int64_t time_ms);

// Drops the paths that had been replaced by a time.
void replica_path_queue_forget(struct replica_path_queue *paths, int64_t time_ms);

void replica_path_queue_finish(struct replica_path_queue *paths);
