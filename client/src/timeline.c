#include "client/src/timeline.h"

#include <string.h>

static void grow(timeline *paths)
{
    if (paths->capacity == 0) {
        paths->items = paths->usual;
        paths->capacity = TIMELINE_USUAL_COUNT;
        return;
    }
    struct replica_path *items = memory_alloc(2 * paths->capacity, sizeof *items);
    memcpy(items, paths->items, paths->capacity * sizeof *items);
    if (paths->items != paths->usual) {
        free(paths->items);
    }
    paths->items = items;
    paths->capacity *= 2;
}

void timeline_add(timeline *paths, const struct message_path *path, int64_t drawn_ms)
{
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

void timeline_forget(timeline *paths, int64_t time_ms)
{
    size_t first = PATH_QUEUE_INDEX_AT(*paths, time_ms);
    paths->count -= first;
    for (size_t i = 0; first > 0 && i < paths->count; i++) {
        struct replica_path dropped = paths->items[i];
        paths->items[i] = paths->items[first + i];
        paths->items[first + i] = dropped;
    }
}

void timeline_finish(timeline *paths)
{
    for (size_t i = 0; i < paths->capacity; i++) {
        motion_finish(&paths->items[i].motion);
    }
    if (paths->items != paths->usual) {
        free(paths->items);
    }
    *paths = (timeline){0};
}
