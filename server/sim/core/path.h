// A path is what a character does from its start time on: waypoints at a speed. A path queue holds
// the path in force and those that are yet to start.
#pragma once

#include "nav/nav.h"
#include "proto/message.h"
#include "shared/base/indices.h"

// All zeros is an empty path.
struct path {
    uint32_t seq;
    enum path_reason reason;
    enum path_status status;
    bool teleport;
    // The path is a wait or a step aside, after which the character goes on by itself.
    bool interim;
    // These four are as in struct message_path. Only a knockback keeps its yaw.
    bool has_yaw;
    bool keeps_yaw;
    int32_t yaw_mdeg;
    enum leg_kind kind;
    struct motion motion;
    // For each point, the link on which one arrives there, or NAV_NO_LINK.
    index_array links;
};

// Sets the motion. `links` is NULL for a path that keeps to the ground.
void path_set(struct path *path, struct motion_spec plan, const uint32_t *links);
void path_copy(struct path *path, const struct path *other);
void path_finish(struct path *path);

// Sets the motion to the part of another path between two times. `until_ms` may be INT64_MAX.
void path_slice(struct path *path, const struct path *whole, int64_t from_ms, int64_t until_ms);

void path_set_speed(struct path *path, int32_t speed_mm_s);

// Takes that much off the path's end, down to its first point.
void path_shorten(struct path *path, int64_t cut_mm);

int64_t path_length_mm(const struct path *path);

static inline struct point3 path_end(const struct path *path)
{
    return ARRAY_LAST(path->motion.points);
}

static inline bool path_is_stationary(const struct path *path)
{
    return path->motion.points.count == 1;
}

// Returns the index of the next point that the path comes to after a time, or the count of points
// once the path is over.
size_t path_next_point(const struct path *path, int64_t time_ms);

// Does the path pass through the rectangle after that time?
bool path_meets(const struct path *path, int64_t from_ms, struct bounds box);

// The paths are ordered by their starts. Each holds until the next one starts.
typedef ARRAY(struct path) path_queue;

// Adds a copy of the path, in place of those that start no earlier.
void path_queue_add(path_queue *paths, const struct path *path);
// Drops the paths that have been replaced by `time_ms`.
void path_queue_forget(path_queue *paths, int64_t time_ms);
void path_queue_finish(path_queue *paths);

// The rest need a path queue that is not empty.

const struct path *path_queue_at(const path_queue *paths, int64_t time_ms);
struct point3 path_queue_position(const path_queue *paths, int64_t time_ms);
// When the path at `index` is replaced, or INT64_MAX.
int64_t path_queue_until_ms(const path_queue *paths, size_t index);
// When the last path comes to its end.
int64_t path_queue_end_ms(const path_queue *paths);

// The highest speed of the paths that are not over at that time, or 0.
int64_t path_queue_top_speed_mm_s(const path_queue *paths, int64_t time_ms);

// A jump or a drop is finished once begun, and several in a row are one flight. If the character is
// in the air at that time, these give the times at which it took off and lands. Otherwise they give
// the time itself.
int64_t path_queue_takeoff_ms(const path_queue *paths, int64_t time_ms);
int64_t path_queue_landing_ms(const path_queue *paths, int64_t time_ms);

// If a knockback is under way at that time, or starts then, this gives its end, and else the time.
int64_t path_queue_recovery_ms(const path_queue *paths, int64_t time_ms);

// A leg or a wait of a path queue. A later path may cut it short, at `until_us`.
struct queued_leg {
    struct motion_leg leg;
    uint32_t link;
    int64_t until_us;
};

struct queued_leg path_queue_leg_at(const path_queue *paths, int64_t time_us);

bool path_queue_uses_link(const path_queue *paths, uint32_t link, int64_t from_ms);
