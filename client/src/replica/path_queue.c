#include "client/src/replica/path_queue.h"

#include <assert.h>

static void grow(struct replica_path_queue *paths)
{
    if (paths->capacity == 0) {
        paths->items = paths->inline_items;
        paths->capacity = REPLICA_INLINE_PATH_COUNT;
        return;
    }
    struct replica_path *items = memory_alloc(2 * paths->capacity, sizeof *items);
    memcpy(items, paths->items, paths->capacity * sizeof *items);
    if (paths->items != paths->inline_items) {
        free(paths->items);
    }
    paths->items = items;
    paths->capacity *= 2;
}

void replica_path_queue_add(struct replica_path_queue *paths, const struct message_path *path,
                            int64_t drawn_ms)
{
    assert(paths->count == 0 || path->seq > ARRAY_LAST(*paths).seq);
    bool jumps = path->teleport;
    size_t kept = PATH_QUEUE_COUNT_BEFORE(*paths, path->motion.start_ms);
    while (paths->count > kept) {
        const struct replica_path *replaced = &paths->items[--paths->count];
        jumps = jumps || (replaced->jumps && replaced->motion.start_ms > drawn_ms);
    }
    if (paths->count == paths->capacity) {
        grow(paths);
    }
    struct replica_path *added = &paths->items[paths->count++];
    added->seq = path->seq;
    added->reason = path->reason;
    added->status = path->status;
    added->jumps = jumps;
    motion_set_path(&added->motion, path->motion);
}

void replica_path_queue_forget(struct replica_path_queue *paths, int64_t time_ms)
{
    size_t first = PATH_QUEUE_INDEX_AT(*paths, time_ms);
    paths->count -= first;
    for (size_t i = 0; first > 0 && i < paths->count; i++) {
        struct replica_path dropped = paths->items[i];
        paths->items[i] = paths->items[first + i];
        paths->items[first + i] = dropped;
    }
}

void replica_path_queue_finish(struct replica_path_queue *paths)
{
    for (size_t i = 0; i < paths->capacity; i++) {
        motion_finish(&paths->items[i].motion);
    }
    if (paths->items != paths->inline_items) {
        free(paths->items);
    }
    *paths = (struct replica_path_queue){0};
}
