// Smooths exact motion for drawing. Nothing here feeds back into the game.
//
// A character or an object is drawn at its true position plus an offset. When a message moves the
// true position, the offset takes up the difference and then fades. The yaw comes from the caller
// alone, so a correction never turns a character round.
#pragma once

#include "client/src/replica/path_queue.h"

#include <cglm/types.h>

// A pose in metres. It uses doubles, because floats are 3 cm apart at 500 km from the origin.
struct smoothed_pose {
    double position[3];
    double velocity[3];
    // The angle about +Y, from 0 up to 360: 0 faces +Z, and 90 faces +X.
    double yaw_degrees;
};

// The server's time that is drawn, and the local time at which it is.
struct render_time {
    int64_t server_us;
    int64_t local_us;
};

// All zeros is the state before the first draw, which is not blended.
struct pose_smoothing {
    bool started;
    struct render_time time;
    vec3 offset;
    // The yaw as drawn, in radians.
    float yaw;
};

// The pose on a motion, with no smoothing and no yaw.
struct smoothed_pose smoothing_true_pose(const struct motion *motion, int64_t time_us);

// Advances a character's smoothing and returns its pose, which turns towards `yaw_mdeg`. The queue
// must not be empty.
struct smoothed_pose smoothing_character_pose(struct pose_smoothing *smoothing,
                                              const struct replica_path_queue *paths,
                                              int32_t yaw_mdeg, struct render_time time);

// Does the same along one motion, such as an object's patrol or a path of its one position.
struct smoothed_pose smoothing_track_pose(struct pose_smoothing *smoothing,
                                          const struct motion *track, int32_t yaw_mdeg,
                                          struct render_time time);

// Adds the difference between two poses for the same instant to the offset, so that the change is
// blended in. A large difference is shown at once instead.
void smoothing_absorb(struct pose_smoothing *smoothing, const struct smoothed_pose *before,
                      const struct smoothed_pose *after);

// Ends any blend of the position.
void smoothing_snap(struct pose_smoothing *smoothing);
