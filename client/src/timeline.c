#include "client/src/timeline.h"

#include <string.h>

void timeline_add(timeline *paths, const struct message_path *path, int64_t drawn_ms)
{
    struct replica_path added = {
        .seq = path->seq,
        .reason = path->reason,
        .status = path->status,
        .steps_out = path->steps_out,
        .jumps = path->teleport,
    };
    motion_set_path(&added.motion, path->motion);
    while (paths->count > 0 && ARRAY_LAST(*paths).motion.start_ms >= added.motion.start_ms) {
        struct replica_path *replaced = &paths->items[--paths->count];
        added.jumps = added.jumps || (replaced->jumps && replaced->motion.start_ms > drawn_ms);
        motion_finish(&replaced->motion);
    }
    ARRAY_PUSH(*paths, added);
}

void timeline_forget(timeline *paths, int64_t time_ms)
{
    size_t first = timeline_index_at(paths, time_ms);
    if (first == 0) {
        return;
    }
    for (size_t i = 0; i < first; i++) {
        motion_finish(&paths->items[i].motion);
    }
    paths->count -= first;
    memmove(paths->items, paths->items + first, paths->count * sizeof *paths->items);
}

size_t timeline_index_at(const timeline *paths, int64_t time_ms)
{
    size_t index = paths->count > 0 ? paths->count - 1 : 0;
    while (index > 0 && paths->items[index].motion.start_ms > time_ms) {
        index--;
    }
    return index;
}

void timeline_finish(timeline *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        motion_finish(&paths->items[i].motion);
    }
    ARRAY_FREE(*paths);
}
