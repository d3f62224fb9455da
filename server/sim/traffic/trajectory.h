// A trajectory is waypoints with times: the form in which a way among others is planned. It goes to
// peers as a run of ordinary paths, one for each stretch of one kind and speed.
#pragma once

#include "sim/core/pace.h"
#include "sim/core/stride.h"

// The times never fall. Two equal points in a row are a wait.
typedef ARRAY(struct timed_point) trajectory;

// Replaces the trajectory with a path, or with what a path queue does between two times.
void trajectory_of_path(trajectory *way, const struct path *path);
void trajectory_of_queue(trajectory *way, const path_queue *paths, int64_t from_ms,
                         int64_t until_ms);

// Appends a leg at a speed.
void trajectory_add(trajectory *way, struct point3 to, uint32_t link, int32_t speed_mm_s);

// Appends the points after `points[0]`, with their times shifted so that the first would be now.
void trajectory_join(trajectory *way, const struct timed_point *points, size_t count);

// Drops all that comes after a time.
void trajectory_truncate(trajectory *way, int64_t time_us);

// The index of the first point that is reached after a time, or the count.
size_t trajectory_next(const trajectory *way, int64_t time_us);
struct timed_point trajectory_at(const trajectory *way, int64_t time_us);

static inline int64_t trajectory_end_us(const trajectory *way)
{
    return ARRAY_LAST(*way).time_us;
}

// The speed of the leg that starts at a point, rounded up, but no more than `top_mm_s`.
int32_t trajectory_leg_speed_mm_s(const struct timed_point *from, int32_t top_mm_s);

// Replaces `stages` with the paths that walk the trajectory at no more than a pace. They keep to
// it within a few millimetres, and all but the last are interim. One that never moves gives one
// point.
void trajectory_to_paths(const trajectory *way, const struct pace *pace, path_queue *stages);

static inline int64_t ceil_ms(int64_t time_us)
{
    return (time_us + US_PER_MS - 1) / US_PER_MS;
}
