#include "client/src/replica/path_queue.h"

#include "shared/motion/facing.h"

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

int32_t replica_path_yaw(const struct replica_path *path, int64_t time_ms)
{
    return facing_on_path(&path->motion, path->has_yaw, path->keeps_yaw, path->yaw_mdeg, time_ms,
                          path->earlier_yaw_mdeg);
}

enum leg_kind replica_path_kind(const struct replica_path *path, int64_t time_ms)
{
    bool has_landed = leg_kind_is_airborne(path->kind) && time_ms >= motion_end_ms(&path->motion);
    return has_landed ? LEG_WALK : path->kind;
}

static int32_t yaw_at(const struct replica_path_queue *paths, int64_t time_ms)
{
    return paths->count > 0
               ? replica_path_yaw(&paths->items[PATH_QUEUE_INDEX_AT(*paths, time_ms)], time_ms)
               : 0;
}

void replica_path_queue_add(struct replica_path_queue *paths, const struct message_path *path,
                            int64_t drawn_ms)
{
    assert(paths->count == 0 || path->seq > ARRAY_LAST(*paths).seq);
    bool jumps = path->teleport;
    int32_t earlier_yaw_mdeg = yaw_at(paths, path->motion.start_ms);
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
    added->has_yaw = path->has_yaw;
    added->keeps_yaw = path->keeps_yaw;
    added->yaw_mdeg = path->yaw_mdeg;
    added->kind = path->kind;
    added->earlier_yaw_mdeg = earlier_yaw_mdeg;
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
