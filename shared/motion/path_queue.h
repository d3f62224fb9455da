// The rules of a path queue, which the server and its clients must apply alike.
//
// A path queue holds one character's paths in order of their start times. Each path is in force
// until the next one starts, and a new path replaces all that start no earlier than it does.
//
// The macros take any struct with `items` and `count` whose items have a `struct motion motion`, so
// each side keeps its own fields and manages its own memory. They evaluate `queue` more than once.
#pragma once

#include "shared/motion/motion.h"

// The index of the path in force at a time. It is 0 if none has started, or the queue is empty.
#define PATH_QUEUE_INDEX_AT(queue, time_ms) \
    path_queue_index_at(PATH_QUEUE_MOTIONS(queue), (time_ms))

// How many paths stay when a path that starts at `start_ms` is added. It replaces the others.
#define PATH_QUEUE_COUNT_BEFORE(queue, start_ms) \
    path_queue_count_before(PATH_QUEUE_MOTIONS(queue), (start_ms))

// When the path at `index` stops being in force, or INT64_MAX for the last one.
#define PATH_QUEUE_UNTIL_MS(queue, index) \
    ((index) + 1 < (queue).count ? (queue).items[(index) + 1].motion.start_ms : INT64_MAX)

// The rest serves the macros.

// The motions inside a queue's items, which lie `item_size` bytes apart.
struct path_queue_motions {
    const struct motion *first;
    size_t count;
    size_t item_size;
};

#define PATH_QUEUE_MOTIONS(queue)                                                                  \
    ((struct path_queue_motions){(queue).count > 0 ? &(queue).items->motion : NULL, (queue).count, \
                                 sizeof *(queue).items})

static inline int64_t path_queue_start_ms(struct path_queue_motions motions, size_t index)
{
    const void *motion = (const char *)motions.first + index * motions.item_size;
    return ((const struct motion *)motion)->start_ms;
}

// Both searches go from the end, because a queue is short and the answer is usually its last path.
static inline size_t path_queue_index_at(struct path_queue_motions motions, int64_t time_ms)
{
    size_t index = motions.count > 0 ? motions.count - 1 : 0;
    while (index > 0 && path_queue_start_ms(motions, index) > time_ms) {
        index--;
    }
    return index;
}

static inline size_t path_queue_count_before(struct path_queue_motions motions, int64_t start_ms)
{
    size_t count = motions.count;
    while (count > 0 && path_queue_start_ms(motions, count - 1) >= start_ms) {
        count--;
    }
    return count;
}
