#include "client/src/replica/correction.h"

#include "client/src/prediction/near_route.h"
#include "shared/motion/steering.h"

enum {
    MM_PER_METRE = 1000,
    // An error is shown at once if it exceeds both this and so many seconds' walk.
    LONGEST_BLEND_METRES = 10,
    LONGEST_BLEND_SECONDS = 3,
    // A character that has not been drawn for this long starts afresh.
    LONGEST_FRAME_US = US_PER_S,
    // A smaller error cannot take a character into anything.
    HARMLESS_MM = 5,
    ROUTE_CAST_LIMIT = 48,
    // The drawn place is looked for on the paths in steps of this long.
    LAG_STEP_MS = 4,
    // A lag shrinks by one part in this many of the time that passes.
    CATCH_UP_PARTS = 10,
};

// The drawn character is at most this many times as fast as its paths or its own speed.
static const double TOP_SPEED_SHARE = 1.15;
// An earlier time is preferred only if it is this much nearer, so that rounding does not decide.
static const double NEARER_METRES = 0.00075;

static double metres_apart(const double a[3], const double b[3])
{
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                (a[2] - b[2]) * (a[2] - b[2]));
}

static struct point3 point_of(const double metres[3])
{
    return (struct point3){(int32_t)floor(metres[0] * MM_PER_METRE + 0.5),
                           (int32_t)floor(metres[1] * MM_PER_METRE + 0.5),
                           (int32_t)floor(metres[2] * MM_PER_METRE + 0.5)};
}

static const struct motion *motion_at(const struct replica_path_queue *paths, int64_t time_us)
{
    return &replica_path_queue_at(paths, time_us / US_PER_MS)->motion;
}

// A knockback or an edge may be faster than the character itself.
static double top_speed(const struct correction_frame *frame, int64_t from_us, int64_t to_us)
{
    const struct replica_path_queue *paths = frame->paths;
    int64_t top_mm_s = frame->speed_mm_s;
    size_t last = PATH_QUEUE_INDEX_AT(*paths, to_us / US_PER_MS);
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, from_us / US_PER_MS); i <= last; i++) {
        const struct motion *motion = &paths->items[i].motion;
        if (motion->points.count > 1 && motion_end_ms(motion) > from_us / US_PER_MS) {
            top_mm_s = max_i64(top_mm_s, motion->speed_mm_s);
        }
    }
    return (double)top_mm_s / MM_PER_METRE;
}

// Is the character on its own feet, at no more than its own speed, from a time until the frame?
static bool only_walks_since(const struct correction_frame *frame, int64_t from_us)
{
    const struct replica_path_queue *paths = frame->paths;
    size_t last = PATH_QUEUE_INDEX_AT(*paths, frame->time.server_us / US_PER_MS);
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, from_us / US_PER_MS); i <= last; i++) {
        const struct replica_path *path = &paths->items[i];
        if (path->motion.points.count > 1 && motion_end_ms(&path->motion) > from_us / US_PER_MS &&
            (path->kind != LEG_WALK || path->motion.speed_mm_s > frame->speed_mm_s)) {
            return false;
        }
    }
    return true;
}

static double error_at(const struct correction *correction, const struct replica_path_queue *paths,
                       int64_t time_us)
{
    struct smoothed_pose pose = smoothing_true_pose(motion_at(paths, time_us), time_us);
    return metres_apart(correction->position, pose.position);
}

// Returns the recent time at which the paths came nearest to the drawn place.
static int64_t nearest_time_us(const struct correction *correction,
                               const struct correction_frame *frame, int64_t last_us)
{
    int64_t first_us =
        max_i64(last_us - (int64_t)CORRECTION_LAG_LIMIT_MS * US_PER_MS, correction->passed_us);
    first_us = max_i64(first_us, frame->paths->items[0].motion.start_ms * US_PER_MS);
    int64_t best_us = last_us;
    double least = error_at(correction, frame->paths, last_us);
    if (least * MM_PER_METRE <= HARMLESS_MM || only_walks_since(frame, first_us)) {
        return last_us;
    }
    for (int64_t ms = last_us / US_PER_MS; ms * US_PER_MS >= first_us; ms -= LAG_STEP_MS) {
        double error = error_at(correction, frame->paths, ms * US_PER_MS);
        if (error < least - NEARER_METRES) {
            least = error;
            best_us = ms * US_PER_MS;
        }
    }
    return best_us;
}

// Returns how late to follow the paths from the last frame on. A blend would cut across a flight
// and draw a knockback as a walk, so the lag lasts until those are over. Waits are skipped.
static int64_t find_lag_us(struct correction *correction, const struct correction_frame *frame,
                           int64_t last_us)
{
    const struct replica_path_queue *paths = frame->paths;
    int64_t time_us = last_us - correction->lag_us;
    if (correction->lag_us > 0) {
        correction->passed_us = time_us;
    } else {
        time_us = nearest_time_us(correction, frame, last_us);
    }
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, time_us / US_PER_MS);
         i + 1 < paths->count && motion_end_ms(&paths->items[i].motion) * US_PER_MS <= time_us;
         i++) {
        time_us = paths->items[i + 1].motion.start_ms * US_PER_MS;
    }
    return time_us >= last_us || only_walks_since(frame, time_us) ? 0 : last_us - time_us;
}

// Finds the point to head for, if something lies between the drawn character and either its true
// place or the place to which the blend would take it. With no way round, it goes straight.
static bool find_bend(struct correction *correction, struct near_ground *ground,
                      struct point3 true_place, struct point3 blended, struct point3 *bend)
{
    struct steering_spot from;
    struct steering_spot to;
    if (!near_ground_locate(ground, point_of(correction->position), &from) ||
        !near_ground_locate(ground, true_place, &to) || !from.is_on_ground || !to.is_on_ground) {
        return false;
    }
    int32_t reach_mm = (int32_t)xz_distance_mm(from.at, to.at) + STEERING_LOOK_AHEAD_MM;
    struct near_route_request request = {from.at, to.at, reach_mm, ROUTE_CAST_LIMIT};
    if (!near_route_find(ground, request, &correction->bends)) {
        // An object may have shut the way, and is then passed through rather than a wall.
        size_t heeded_count = ground->heeded_count;
        ground->heeded_count = 0;
        bool has_way = heeded_count > 0 && near_route_find(ground, request, &correction->bends);
        ground->heeded_count = heeded_count;
        if (!has_way) {
            return false;
        }
    }
    size_t first =
        correction->bends.count > 1 && xz_distance_mm(from.at, correction->bends.items[0]) == 0;
    bool is_straight = first + 1 == correction->bends.count;
    *bend = is_straight ? true_place : correction->bends.items[first];
    return !is_straight ||
           near_ground_cast(ground, from.at, xz_of(blended)).kind != STEERING_HIT_NOTHING;
}

static void move_towards(double position[3], const double target[3], double most)
{
    double distance = metres_apart(position, target);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = distance <= most
                             ? target[axis]
                             : position[axis] + (target[axis] - position[axis]) * most / distance;
    }
}

// Puts the character on its paths at once.
static struct smoothed_pose jump(struct correction *correction,
                                 const struct correction_frame *frame)
{
    correction->lag_us = 0;
    correction->passed_us = frame->time.server_us;
    smoothing_snap(&correction->smoothing);
    struct smoothed_pose pose =
        smoothing_track_pose(&correction->smoothing, motion_at(frame->paths, frame->time.server_us),
                             frame->yaw_mdeg, frame->time);
    memcpy(correction->position, pose.position, sizeof pose.position);
    return pose;
}

struct smoothed_pose correction_draw(struct correction *correction,
                                     const struct correction_frame *frame)
{
    struct pose_smoothing *smoothing = &correction->smoothing;
    int64_t last_us = min_i64(smoothing->time.server_us, frame->time.server_us);
    int64_t elapsed_us = max_i64(frame->time.local_us - smoothing->time.local_us, 0);
    if (!smoothing->started || frame->jumps || elapsed_us > LONGEST_FRAME_US) {
        return jump(correction, frame);
    }
    correction->lag_us = find_lag_us(correction, frame, last_us);
    last_us -= correction->lag_us;
    // The paths may have changed, so the error is measured anew at the time of the last frame.
    struct smoothed_pose last = smoothing_true_pose(motion_at(frame->paths, last_us), last_us);
    double error = metres_apart(correction->position, last.position);
    bool is_off = error * MM_PER_METRE > HARMLESS_MM;
    correction->lag_us -= is_off ? 0 : min_i64(correction->lag_us, elapsed_us / CATCH_UP_PARTS);
    struct render_time time = {frame->time.server_us - correction->lag_us, frame->time.local_us};
    double speed = top_speed(frame, last_us, time.server_us);
    if (error > fmax(LONGEST_BLEND_METRES, LONGEST_BLEND_SECONDS * speed)) {
        return jump(correction, frame);
    }
    for (int axis = 0; axis < 3; axis++) {
        smoothing->offset[axis] = (float)(correction->position[axis] - last.position[axis]);
    }
    const struct motion *motion = motion_at(frame->paths, time.server_us);
    smoothing->time.server_us = last_us;
    struct smoothed_pose pose = smoothing_track_pose(smoothing, motion, frame->yaw_mdeg, time);
    smoothing->time = frame->time;
    struct point3 true_place = motion_position(motion, time.server_us / US_PER_MS);
    struct point3 bend;
    if (is_off && find_bend(correction, frame->ground(frame->context), true_place,
                            point_of(pose.position), &bend)) {
        pose.position[0] = (double)bend.x / MM_PER_METRE;
        pose.position[1] = (double)bend.y / MM_PER_METRE;
        pose.position[2] = (double)bend.z / MM_PER_METRE;
    }
    move_towards(correction->position, pose.position,
                 TOP_SPEED_SHARE * speed * (double)elapsed_us / US_PER_S);
    memcpy(pose.position, correction->position, sizeof pose.position);
    return pose;
}
